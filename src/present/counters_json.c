/* Its keys are promised to other programs, and are listed in docs/counters.md. */
#include "present/counters_json.h"

#include "present/json.h"
#include "present/warnings.h"

static void put_type(json_object *object, const struct record_type *type) {
    put(object, "name", new_string(type->name));
    put(object, "description", *type->description ? new_string(type->description) : NULL);
    put(object, "group", new_string(type->group));
}

json_object *new_bins(const GArray *bins) {
    json_object *list = json_object_new_array();
    for (guint index = 0; bins && index < bins->len; index++) {
        const struct bin *bin = &g_array_index(bins, struct bin, index);
        if (bin->count) {
            json_object *object = append_object(list);
            put_figure(object, "from", bin->smallest);
            put_figure(object, "to", bin->largest);
            put_figure(object, "count", bin->count);
        }
    }
    return list;
}

static json_object *new_share(uint64_t part, uint64_t whole) {
    return whole ? new_real((double)part / (double)whole) : NULL;
}

static json_object *new_counters(const GArray *groups) {
    json_object *list = json_object_new_array();
    for (guint index = 0; index < groups->len; index++) {
        const struct counter_group *group = &g_array_index(groups, struct counter_group, index);
        for (guint member = 0; member < group->members->len; member++) {
            const struct counter *counter = group->members->pdata[member];
            json_object *object = append_object(list);
            put_type(object, counter->type);
            put_figure(object, "sum", counter->total);
            put_figure(object, "count",
                       counter->form == COUNTER_PLAIN ? FIGURE_UNKNOWN : counter->count);
            put(object, "average", new_real(counter_average(counter)));
            put(object, "share",
                group->name ? new_share(counter_occurrences(counter), group->occurrences) : NULL);
            put(object, "bins", new_bins(counter->bins));
        }
    }
    return list;
}

static json_object *new_groups(const GArray *groups) {
    json_object *object = json_object_new_object();
    for (guint index = 0; index < groups->len; index++) {
        const struct counter_group *group = &g_array_index(groups, struct counter_group, index);
        if (group->name) {
            g_autofree char *name = g_utf8_make_valid(group->name, -1);
            put_figure(object, name, group->occurrences);
        }
    }
    return object;
}

static json_object *new_classes(const struct counter_tables *tables) {
    json_object *list = json_object_new_array();
    for (guint index = 0; index < tables->classes->len; index++) {
        const struct counter *class = tables->classes->pdata[index];
        json_object *object = append_object(list);
        put_type(object, class->type);
        put_figure(object, "count", class->count);
        put_figure(object, "admin_words", class->words[WORDS_ADMIN]);
        put_figure(object, "goods_words", class->words[WORDS_GOODS]);
        put_figure(object, "slop_words", class->words[WORDS_SLOP]);
        put(object, "average", new_real(counter_average(class)));
        put(object, "share", new_share(class->count, tables->all_classes.count));
        put(object, "bins", new_bins(class->bins));
    }
    return list;
}

static json_object *new_code(const struct counter_tables *tables) {
    const GArray *rows = tables->code;
    json_object *list = json_object_new_array();
    for (guint index = 0; index < rows->len; index++) {
        const struct code_row *row = &g_array_index(rows, struct code_row, index);
        g_autofree char *function = place_name_text(row->function);
        g_autofree char *location = place_name_text(row->location);
        json_object *object = append_object(list);
        put(object, "function", new_string(function));
        put(object, "location", new_string(location));
        put_figure(object, "entries", row->entries);
        put_figure(object, "allocated_bytes", row->allocated_bytes);
        put_figure(object, "instance_bytes",
                   tables->all_code.instance_bytes ? row->instance_bytes : FIGURE_UNKNOWN);
    }
    return list;
}

static json_object *new_series(const GPtrArray *all) {
    json_object *list = json_object_new_array();
    for (guint index = 0; index < all->len; index++) {
        const struct series *series = all->pdata[index];
        json_object *object = append_object(list);
        json_object *points = json_object_new_array();
        for (guint each = 0; each < series->points->len; each++) {
            const struct series_point *point =
                &g_array_index(series->points, struct series_point, each);
            json_object *pair = append_object(points);
            put_figure(pair, "time_ns", point->time_ns);
            put_figure(pair, "sum", point->total);
        }
        put_type(object, series->type);
        put_figure(object, "samples", series->samples);
        put(object, "points", points);
    }
    return list;
}

json_object *counters_new_json(const struct counters_page *page) {
    const struct summary *summary = page->summary;
    g_autoptr(GPtrArray) warnings = warnings_of_counters(summary);
    json_object *document = new_document(summary->trace, summary->duration_ns, warnings);
    put(document, "groups", new_groups(page->tables.groups));
    put(document, "counters", new_counters(page->tables.groups));
    put(document, "classes", new_classes(&page->tables));
    put(document, "code_objects", new_code(&page->tables));
    put(document, "over_time", page->series ? new_series(page->series) : NULL);
    return document;
}

void counters_print_json(const struct counters_page *page, FILE *out) {
    finish_document(counters_new_json(page), out);
}
