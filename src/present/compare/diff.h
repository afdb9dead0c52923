/* The three forms of a comparison. The caller checks the stream for errors. */
#pragma once

#include "analyse/compare/comparison.h"

#include <stdio.h>

/* `all` lifts the limit on rows. */
void diff_print_text(const struct comparison *comparison, bool all, FILE *out);
void diff_print_markdown(const struct comparison *comparison, bool all, FILE *out);
void diff_print_json(const struct comparison *comparison, FILE *out);
