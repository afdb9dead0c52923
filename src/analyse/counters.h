/* Gauges, which are sampled, and counters, which have only a total. */
#pragma once

#include "analyse/name_table.h"
#include "model/trace.h"

/* On x86-64 and AArch64 a long double holds any 64-bit integer, signed or not, and any double. */
struct counter_row {
    const char *name;
    enum field_type unit; /* FIELD_REAL if any sample was; FIELD_SIGNED for other mixtures */
    uint64_t samples;     /* 0 for a counter, which has only a sum */
    bool has_count;       /* unless it is a total, a histogram or a class */
    uint64_t count;
    long double sum;
    long double min;
    long double max;
    long double last;
};

/* `counters` is a table of struct counter_row. */
void counters_add_sample(struct name_table *counters, const struct record *record);

/* A counter that was switched off was not counting, so its zero says nothing. */
static inline bool counter_was_counting(const struct counter *counter) {
    return counter->total || counter->count || !counter->type->switched_off;
}

/* Adds the trace's totals, and sorts by name. */
void counters_finish(struct name_table *counters, const struct trace *trace);
