#include "present/report/sections.h"

#include "present/report/rows.h"
#include "present/text.h"

#include <math.h>

static struct quantity gauge_value(long double value, enum field_type unit) {
    bool countable = value >= 0 && value < (long double)FIGURE_UNKNOWN - 1;
    if (countable && unit == FIELD_BYTES) {
        return units_bytes((uint64_t)roundl(value));
    }
    if (countable && unit == FIELD_NANOSECONDS) {
        return units_duration((uint64_t)roundl(value));
    }
    struct quantity result;
    if (fabsl(value) >= 1000 && fabsl(value) < 1e9) {
        g_snprintf(result.text, sizeof result.text, "%s%s", value < 0 ? "-" : "",
                   units_count((uint64_t)roundl(fabsl(value))).text);
    } else {
        g_snprintf(result.text, sizeof result.text, "%.4Lg", value);
    }
    return result;
}

static void add_counter(struct table *table, const struct counter_row *row) {
    if (row->samples) {
        TABLE_ADD(table, row->name, units_count(row->samples).text,
                  gauge_value(row->min, row->unit).text,
                  gauge_value(row->sum / (long double)row->samples, row->unit).text,
                  gauge_value(row->max, row->unit).text, gauge_value(row->last, row->unit).text);
    } else {
        TABLE_ADD(table, row->name,
                  units_count((uint64_t)fminl(row->sum, FIGURE_UNKNOWN - 1)).text);
    }
}

static void print_counters(const struct summary *summary, bool sampled, FILE *out) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (uint32_t index = 0; index < summary->counters.rows->len; index++) {
        struct counter_row *row = summary->counters.rows->pdata[index];
        if (sampled ? row->samples > 0 : !row->samples && !row->has_count && row->sum > 0) {
            g_ptr_array_add(rows, row);
        }
    }
    if (!rows->len) {
        return;
    }
    print_heading(out, "%s", sampled ? "Gauges" : "Counters");
    struct table *table = table_new(sampled ? "lrrrrr" : "lr");
    if (sampled) {
        TABLE_ADD(table, "gauge", "samples", "min", "mean", "max",
                  summary->trace->parts ? "largest last" : "last");
    }
    for (uint32_t index = 0; index < rows_shown(rows); index++) {
        add_counter(table, rows->pdata[index]);
    }
    table_finish(table, out);
    print_rest(out, rows->len - rows_shown(rows));
}

static void print_other_counters(const struct summary *summary, FILE *out) {
    const GArray *counters = summary->trace->counters;
    bool any = summary->trace->profile.code_objects->len > 0;
    for (guint index = 0; index < counters->len; index++) {
        any |= g_array_index(counters, struct counter, index).count > 0;
    }
    if (any) {
        print_heading(
            out, "`tickmark counters` shows the totals, histograms, classes and code objects.");
    }
}

static void print_events(const struct events *events, FILE *out) {
    const GPtrArray *rows = events->by_name.rows;
    if (!rows->len) {
        return;
    }
    print_heading(out, "Events");
    struct table *table = table_new("lrr");
    for (uint32_t index = 0; index < rows_shown(rows); index++) {
        const struct event_row *row = rows->pdata[index];
        TABLE_ADD(table, row->name, units_count(row->count).text,
                  share_of(row->count, events->count).text);
    }
    table_finish(table, out);
    print_rest(out, rows->len - rows_shown(rows));
}

void print_counter_sections(const struct summary *summary, FILE *out) {
    print_counters(summary, true, out);
    print_counters(summary, false, out);
    print_other_counters(summary, out);
    print_events(&summary->events, out);
}
