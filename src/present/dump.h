/* Prints records one to a line, as text or as JSON. */
#pragma once

#include "analyse/filter.h"

#include <stdio.h>

enum dump_style { DUMP_TEXT, DUMP_JSON };

struct dump *dump_new(const struct trace *trace, const struct filter *filter, enum dump_style style,
                      FILE *out);
void dump_free(struct dump *dump);

/* Takes every batch in turn. Both return false, with errno set, once a write has failed. */
bool dump_add(struct dump *dump, const struct record *batch, size_t count);
bool dump_flush(struct dump *dump);
