/* What the outputs for a terminal share. */
#pragma once

#include "analyse/place_names.h"
#include "analyse/summary.h"
#include "present/layout.h"
#include "present/units.h"

enum { INDENT = 2 };

/* What was recorded and for how long, with `more` on that line, and then the warnings. */
void print_title(const struct summary *summary, const char *more, const GPtrArray *warnings,
                 FILE *out);

/* After an empty line. */
void print_heading(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "-" if the whole is 0. */
struct quantity share_of(uint64_t part, uint64_t whole);

/* Returns a new string of up to 20 marks. */
char *bar_of(uint64_t part, uint64_t whole);

/* Returns a new string. A path that is too long loses its start, which says least. */
char *shortened_name(const struct place_name *name);
