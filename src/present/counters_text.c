/* The counters for a terminal. Those that stayed at 0 are only counted, unless all are wanted. */
#include "present/counters.h"

#include "present/text.h"
#include "present/warnings.h"

#include <math.h>

enum { CODE_SHOWN = 20 };

static struct quantity average_of(const struct counter *counter) {
    const double average = counter_average(counter);
    struct quantity result = {"-"};
    if (average >= 1000) {
        result = units_count(average < 0x1p63 ? (uint64_t)llround(average)
                                              : counter->total / counter->count);
    } else if (!isnan(average)) {
        g_snprintf(result.text, sizeof result.text, "%.2f", average);
    }
    return result;
}

static bool is_shown(const struct counters_page *page, const struct counter *counter) {
    return page->all || counter_occurrences(counter);
}

static void print_group(const struct counters_page *page, const struct counter_group *group,
                        FILE *out) {
    if (!page->all && !group->occurrences) {
        return;
    }
    bool has_sums = false;
    for (guint index = 0; index < group->members->len; index++) {
        const struct counter *counter = group->members->pdata[index];
        has_sums |= is_shown(page, counter) && counter->form != COUNTER_PLAIN;
    }
    if (group->name) {
        print_heading(out, "%s: %s", group->name, units_count(group->occurrences).text);
    } else {
        print_heading(out, "Counters in no group");
    }
    struct table *table = table_new(has_sums ? "lrrrr" : "lrr");
    TABLE_ADD(table, "counter", "count", group->name ? "share" : "", "sum", "average");
    for (guint index = 0; index < group->members->len; index++) {
        const struct counter *counter = group->members->pdata[index];
        const uint64_t count = counter_occurrences(counter);
        if (is_shown(page, counter)) {
            TABLE_ADD(
                table, counter->type->name, units_count(count).text,
                group->name ? share_of(count, group->occurrences).text : "",
                units_count(counter->form == COUNTER_PLAIN ? FIGURE_UNKNOWN : counter->total).text,
                average_of(counter).text);
        }
    }
    table_finish(table, out);
}

static char *range_of(const struct bin *bin) {
    if (bin->largest == UINT64_MAX) {
        return g_strdup_printf("%s or more", units_count(bin->smallest).text);
    }
    return bin->smallest == bin->largest
               ? g_strdup(units_count(bin->smallest).text)
               : g_strdup_printf("%s to %s", units_count(bin->smallest).text,
                                 units_count(bin->largest).text);
}

static void print_histogram(const struct counters_page *page, const struct counter *counter,
                            FILE *out) {
    if (!counter->bins || !counter->count) {
        return;
    }
    const struct record_type *type = counter->type;
    print_heading(out, "%s%s%s", type->name, *type->description ? ": " : "", type->description);
    struct table *table = table_new("rrrL");
    TABLE_ADD(table, counter->form == COUNTER_CLASS ? "words" : "value", "count", "share", "");
    for (guint index = 0; index < counter->bins->len; index++) {
        const struct bin *bin = &g_array_index(counter->bins, struct bin, index);
        if (bin->count || page->all) {
            g_autofree char *range = range_of(bin);
            g_autofree char *bar = bar_of(bin->count, counter->count);
            TABLE_ADD(table, range, units_count(bin->count).text,
                      share_of(bin->count, counter->count).text, bar);
        }
    }
    table_finish(table, out);
}

static void add_class(struct table *table, const char *name, const struct counter *class) {
    TABLE_ADD(table, name, units_count(class->count).text,
              units_count(class->words[WORDS_ADMIN]).text,
              units_count(class->words[WORDS_GOODS]).text,
              units_count(class->words[WORDS_SLOP]).text, average_of(class).text);
}

static void print_classes(const struct counters_page *page, FILE *out) {
    const GPtrArray *classes = page->tables.classes;
    const struct counter *all = &page->tables.all_classes;
    if (!classes->len || !is_shown(page, all)) {
        return;
    }
    print_heading(out, "Allocation classes: %s word%s", units_count(all->total).text,
                  plural(all->total));
    struct table *table = table_new("lrrrrr");
    TABLE_ADD(table, "class", "objects", "admin", "goods", "slop", "average");
    for (guint index = 0; index < classes->len; index++) {
        const struct counter *class = classes->pdata[index];
        if (is_shown(page, class)) {
            add_class(table, class->type->name, class);
        }
    }
    add_class(table, "all", all);
    TABLE_ADD(table, "share of words", "", share_of(all->words[WORDS_ADMIN], all->total).text,
              share_of(all->words[WORDS_GOODS], all->total).text,
              share_of(all->words[WORDS_SLOP], all->total).text, "");
    table_finish(table, out);
    for (guint index = 0; index < classes->len; index++) {
        print_histogram(page, classes->pdata[index], out);
    }
}

/* Leaves out the cell of instances if the trace did not count them. */
static void add_code_row(struct table *table, const struct code_row *all, const char **cells) {
    enum { INSTANCES = 4, LATER_CELLS = 2 };
    if (!all->instance_bytes) {
        memmove((void *)&cells[INSTANCES], (void *)&cells[INSTANCES + 1],
                LATER_CELLS * sizeof *cells);
    }
    table_add(table, cells);
}

static void print_code(const struct counters_page *page, FILE *out) {
    const GArray *rows = page->tables.code;
    const struct code_row *all = &page->tables.all_code;
    if (!rows->len) {
        return;
    }
    print_heading(out, "Code objects: entered %s time%s, and allocated %s",
                  units_count(all->entries).text, plural(all->entries),
                  units_bytes(all->allocated_bytes).text);
    struct table *table = table_new(all->instance_bytes ? "rrrrrlL" : "rrrrlL");
    add_code_row(
        table, all,
        (const char *[]){"entries", "share", "allocated", "share", "instances", "function", "at"});
    const guint shown = page->all ? rows->len : MIN(rows->len, (guint)CODE_SHOWN);
    for (guint index = 0; index < shown; index++) {
        const struct code_row *row = &g_array_index(rows, struct code_row, index);
        g_autofree char *function = place_name_text(row->function);
        g_autofree char *location = shortened_name(row->location);
        const bool repeats = row->location->stem == row->function->stem && !*row->location->suffix;
        add_code_row(table, all,
                     (const char *[]){
                         units_count(row->entries).text, share_of(row->entries, all->entries).text,
                         units_bytes(row->allocated_bytes).text,
                         share_of(row->allocated_bytes, all->allocated_bytes).text,
                         units_bytes(row->instance_bytes).text, function, repeats ? "" : location});
    }
    table_finish(table, out);
    if (shown < rows->len) {
        fprintf(out, "  and %s more, which --all lists\n", units_count(rows->len - shown).text);
    }
}

static uint64_t count_hidden(const struct counters_page *page, const GPtrArray *counters) {
    uint64_t hidden = 0;
    for (guint index = 0; index < counters->len; index++) {
        hidden += !is_shown(page, counters->pdata[index]);
    }
    return hidden;
}

static void print_totals(const struct counters_page *page, FILE *out) {
    const struct counter_tables *tables = &page->tables;
    uint64_t hidden = count_hidden(page, tables->classes);
    for (guint index = 0; index < tables->groups->len; index++) {
        const struct counter_group *group =
            &g_array_index(tables->groups, struct counter_group, index);
        print_group(page, group, out);
        for (guint member = 0; member < group->members->len; member++) {
            print_histogram(page, group->members->pdata[member], out);
        }
        hidden += count_hidden(page, group->members);
    }
    print_classes(page, out);
    print_code(page, out);
    if (hidden) {
        print_heading(out, "%s counter%s stayed at 0, which --all lists.", units_count(hidden).text,
                      plural(hidden));
    } else if (!tables->groups->len && !tables->classes->len && !tables->code->len) {
        print_heading(out, "There are no counters to show.");
    }
}

/* A second. FIGURE_UNKNOWN if there is none. */
static uint64_t rate_between(struct series_point before, struct series_point after) {
    if (after.total < before.total || after.time_ns <= before.time_ns) {
        return FIGURE_UNKNOWN;
    }
    const double rate =
        (double)(after.total - before.total) * 1e9 / (double)(after.time_ns - before.time_ns);
    return rate < 0x1p63 ? (uint64_t)llround(rate) : FIGURE_UNKNOWN;
}

static void print_series(const struct series *series, FILE *out) {
    const struct series_point *points = &g_array_index(series->points, struct series_point, 0);
    const guint count = series->points->len;
    uint64_t fastest = 0;
    for (guint index = 0; index < count; index++) {
        const uint64_t rate =
            rate_between(index ? points[index - 1] : (struct series_point){0}, points[index]);
        fastest = rate == FIGURE_UNKNOWN ? fastest : MAX(fastest, rate);
    }
    print_heading(out, "%s: %s of %s sample%s", series->type->name, units_count(count).text,
                  units_count(series->samples).text, plural(series->samples));
    struct table *table = table_new("rrrL");
    TABLE_ADD(table, "at", "sum", "a second", "");
    for (guint index = 0; index < count; index++) {
        const uint64_t rate =
            rate_between(index ? points[index - 1] : (struct series_point){0}, points[index]);
        g_autofree char *bar = bar_of(rate == FIGURE_UNKNOWN ? 0 : rate, fastest);
        TABLE_ADD(table, units_moment(points[index].time_ns).text,
                  units_count(points[index].total).text, units_count(rate).text, bar);
    }
    table_finish(table, out);
}

void counters_print_text(const struct counters_page *page, FILE *out) {
    g_autoptr(GPtrArray) warnings = warnings_of_counters(page->summary);
    print_title(page->summary, "", warnings, out);
    if (!page->series) {
        print_totals(page, out);
        return;
    }
    for (guint index = 0; index < page->series->len; index++) {
        print_series(page->series->pdata[index], out);
    }
    if (!page->series->len) {
        print_heading(out, "There are no samples to show. A counter is sampled at each collection, "
                           "if it has changed.");
    }
}
