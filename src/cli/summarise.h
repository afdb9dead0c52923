/* The report of one file, for the subcommands that end with one. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

/* Prints to `out` what `tickmark report PATH` prints. Returns false, with a one-line error, if the
   file cannot be read or the report cannot be written. */
bool summarise_file(const char *path, FILE *out, GError **error);

typedef void summary_printer(const struct summary *summary, FILE *out);

/* The same, in a form of the caller's choice. */
bool summarise_file_with(const char *path, summary_printer *print, FILE *out, GError **error);
