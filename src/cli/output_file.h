/* A file that appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output_file {
    FILE *stream;
    char *path;      /* where it will appear */
    char *temporary; /* where it is being written; NULL for standard output, a pipe or a device */
};

/* `path` may be "-". Refuses one that names the same file as any of the inputs. */
bool output_file_open(struct output_file *file, const char *path, char *const *inputs,
                      size_t input_count, GError **error);

/* Puts the file in place, or removes it and gives an error if any write failed. */
bool output_file_finish(struct output_file *file, GError **error);

void output_file_abandon(struct output_file *file);
