/* The summary of one file or several, for the subcommands that print from one. */
#pragma once

#include "analyse/summary.h"
#include "read/open.h"

#include <stdio.h>

typedef void summary_printer(const struct summary *summary, FILE *out);

/* Reads the whole file; `options` need hold only what the user said. Returns NULL, with a one-line
 * error, if it cannot. */
struct summary *summary_of_file(const char *path, struct read_options options,
                                const struct summary_wishes *wishes, GError **error);

/* The same for one or more files. Several make one summary, with a trace and profile of its own,
 * which has no moments or series whatever the wishes. */
struct summary *summary_of_files(char *const *paths, size_t count, struct read_options options,
                                 const struct summary_wishes *wishes, GError **error);

/* Returns false, with a one-line error, if two paths name one file. A file that is not there is
 * left for its reader to report. */
bool files_are_distinct(char *const *paths, size_t count, GError **error);

/* Frees a summary from either function, and its trace. */
void summary_of_file_free(struct summary *summary);

/* An output holds its warnings, but whoever sends it to a file or a program may never look. */
void warn_if_redirected(const GPtrArray *warnings, FILE *out);

/* Flushes the stream. Returns false, with a one-line error, if any write to it failed. */
bool output_is_written(FILE *out, GError **error);

/* Returns false, with a one-line error, if the file cannot be read or the report not written. */
bool summarise_file(const char *path, struct read_options options, summary_printer *print,
                    FILE *out, GError **error);
bool summarise_files(char *const *paths, size_t count, struct read_options options,
                     summary_printer *print, FILE *out, GError **error);
