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

    /* Unsigned samples of one type in a row, which integers add up far sooner than long doubles do.
       They are not yet in the four figures above. */
    const struct record_type *run_type; /* or NULL */
    struct sample_totals run;
};

void counters_start_run(struct counter_row *row, const struct record *record);

static inline void counter_row_add_sample(struct counter_row *row, const struct record *record) {
    if (G_UNLIKELY(row->run_type != record->type)) {
        counters_start_run(row, record);
        return;
    }
    row->samples++;
    sample_totals_add(&row->run, record->values[0].number);
}

/* Holds before the finish too. */
static inline long double counters_last_sample(const struct counter_row *row) {
    return row->run.count ? (long double)row->run.last : row->last;
}

/* A counter that was switched off was not counting, so its zero says nothing. */
static inline bool counter_was_counting(const struct counter *counter) {
    return counter->total || counter->count || !counter->type->switched_off;
}

/* Adds another trace's rows. A gauge's last value becomes the larger of the two. */
void counters_merge(struct name_table *counters, const struct name_table *finished);

/* Adds the trace's totals, and sorts by name. */
void counters_finish(struct name_table *counters, const struct trace *trace);
