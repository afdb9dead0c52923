#include "analyse/counters.h"

#include "model/figure.h"

#include <math.h>

static long double number_of(union value value, enum field_type type) {
    switch (type) {
    case FIELD_REAL:
        return value.real;
    case FIELD_SIGNED:
        return (long double)value.signed_number;
    default:
        return (long double)value.number;
    }
}

static void end_run(struct counter_row *row) {
    if (row->run.count) {
        row->sum += (long double)row->run.carries * 0x1p64L + (long double)row->run.sum;
        row->min = MIN(row->min, (long double)row->run.min);
        row->max = MAX(row->max, (long double)row->run.max);
        row->last = (long double)row->run.last;
    }
    row->run = (struct sample_totals){0};
    row->run_type = NULL;
}

/* Takes in samples from `min` to `max`, which are not yet counted. */
static void widen(struct counter_row *row, enum field_type unit, long double min, long double max) {
    if (!row->samples) {
        row->unit = unit;
        row->min = min;
        row->max = max;
    } else if (unit != row->unit) {
        row->unit = unit == FIELD_REAL || row->unit == FIELD_REAL ? FIELD_REAL : FIELD_SIGNED;
    }
    if (min < row->min || isnan(row->min)) {
        row->min = min;
    }
    if (max > row->max || isnan(row->max)) {
        row->max = max;
    }
}

void counters_start_run(struct counter_row *row, const struct record *record) {
    end_run(row);
    enum field_type unit = record->type->fields[0].type;
    long double value = number_of(record->values[0], unit);
    widen(row, unit, value, value);
    row->samples++;
    row->sum += value;
    row->last = value;
    if (unit != FIELD_REAL && unit != FIELD_SIGNED) {
        row->run_type = record->type;
    }
}

void counters_merge(struct name_table *counters, const struct name_table *finished) {
    for (guint index = 0; index < finished->rows->len; index++) {
        const struct counter_row *from = finished->rows->pdata[index];
        struct counter_row *row = name_table_named(counters, from->name);
        if (from->samples) {
            row->last = row->samples ? fmaxl(row->last, from->last) : from->last;
            widen(row, from->unit, from->min, from->max);
            row->samples += from->samples;
        }
        row->sum += from->sum;
        row->has_count |= from->has_count;
        row->count = saturating_add(row->count, from->count);
    }
}

static int compare_rows(const void *left_pointer, const void *right_pointer) {
    const struct counter_row *left = *(void *const *)left_pointer;
    const struct counter_row *right = *(void *const *)right_pointer;
    return strcmp(left->name, right->name);
}

static void add_totalled(struct name_table *counters, const struct record_type *type) {
    struct counter_row *row = name_table_row(counters, type);
    const struct sample_totals *totals = &type->totalled;
    widen(row, type->fields[0].type, (long double)totals->min, (long double)totals->max);
    row->samples += totals->count;
    row->run = *totals;
    end_run(row);
}

void counters_finish(struct name_table *counters, const struct trace *trace) {
    for (uint32_t index = 0; index < counters->rows->len; index++) {
        end_run(counters->rows->pdata[index]);
    }
    for (uint32_t index = 0; index < trace->types->len; index++) {
        const struct record_type *type = trace->types->pdata[index];
        if (type->totalled.count) {
            add_totalled(counters, type);
        }
    }
    for (uint32_t index = 0; index < trace->counters->len; index++) {
        const struct counter *counter = &g_array_index(trace->counters, struct counter, index);
        if (counter_was_counting(counter) && counter->total != FIGURE_UNKNOWN) {
            struct counter_row *row = name_table_row(counters, counter->type);
            row->sum += (long double)counter->total;
            row->has_count |= counter->form != COUNTER_PLAIN;
            row->count = saturating_add(row->count, counter->count);
        }
    }
    name_table_sort(counters, compare_rows);
}
