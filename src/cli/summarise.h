/* The text report of one file, for the subcommands that end with one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints to `out` what `tickmark report PATH` prints. Returns false, with a one-line error, if the
   file cannot be read or the report cannot be written. */
bool summarise_file(const char *path, FILE *out, GError **error);
