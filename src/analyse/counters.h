/* Gauges, which are sampled, and counters, which have only a total. */
#pragma once

#include "analyse/name_table.h"
#include "model/trace.h"

/* On x86-64 and AArch64 a long double holds any 64-bit integer, signed or not, and any double. */
struct counter_row {
    const char *name;
    enum field_type unit; /* FIELD_REAL if any sample was; FIELD_SIGNED for other mixtures */
    uint64_t samples;     /* 0 for a counter, which has only a sum */
    long double sum;
    long double min;
    long double max;
    long double last;
};

/* `counters` is a table of struct counter_row. */
void counters_add_sample(struct name_table *counters, const struct record *record);

/* Adds the trace's totals, and sorts by name. */
void counters_finish(struct name_table *counters, const struct trace *trace);
