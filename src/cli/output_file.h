/* A file that appears whole or not at all, even if a signal ends the command. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output_file {
    FILE *stream;
    char *path;      /* where it will appear */
    char *temporary; /* where it is being written; NULL for standard output, a pipe or a device */
};

/* `path` may be "-". Refuses one that names any of the inputs, or any other trace or program. */
bool output_file_open(struct output_file *file, const char *path, char *const *inputs,
                      size_t input_count, GError **error);

/* Puts the file in place, or removes it and gives an error if any write failed. */
bool output_file_finish(struct output_file *file, GError **error);

/* Does nothing to one that is finished, failed to open, or is all zeros. */
void output_file_abandon(struct output_file *file);

/* Gives an error if `path` is a regular file that is also one of the inputs, by any name. */
bool output_spares_inputs(const char *path, char *const *inputs, size_t input_count,
                          GError **error);

/* Gives the error for a call that has just failed on this output. */
bool output_failure(const char *path, GError **error);

/* Closes the stream. Gives an error if any write to it failed. */
bool output_close(FILE *stream, const char *path, GError **error);

/* Gives an error if `path` is "-" and that is a terminal. */
bool output_may_be_binary(const char *path, GError **error);
