/* What the tables of the text report share. */
#pragma once

#include "present/units.h"

#include <stdio.h>

enum { ROWS_SHOWN = 40 };

static inline uint32_t rows_shown(const GPtrArray *rows) {
    return MIN(rows->len, (uint32_t)ROWS_SHOWN);
}

/* Says how many rows were left out, if any were. */
void print_rest(FILE *out, uint32_t count);

/* The files of one run differ at the ends of their paths, which a table would cut off. */
struct quantity shortened_path(const char *path);
