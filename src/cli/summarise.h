/* The report of one file, for the subcommands that end with one. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

typedef void summary_printer(const struct summary *summary, FILE *out);

/* Returns false, with a one-line error, if the file cannot be read or the report not written. */
bool summarise_file(const char *path, summary_printer *print, FILE *out, GError **error);
