#include "present/breakdown_json.h"

#include "model/figure.h"

struct weight_keys keys_of_measure(enum measure_kind kind, bool has_second) {
    static const struct weight_keys keys[MEASURE_COUNT] = {
        [MEASURE_ALLOCATED] = {"allocated_bytes", "allocations"},
        [MEASURE_LIVE] = {"live_bytes", "live_blocks"},
        [MEASURE_GROWTH] = {"growth_bytes", "growth_blocks"},
        [MEASURE_SURVIVED] = {"survived_bytes", "promoted_bytes"},
        [MEASURE_SHORT_LIVED] = {"short_lived_blocks", "allocations"},
        [MEASURE_CALLS] = {"calls", NULL},
    };
    return (struct weight_keys){keys[kind].first, has_second ? keys[kind].second : NULL};
}

void put_weight(json_object *object, struct weight_keys keys, struct weight weight) {
    put(object, keys.first, json_object_new_int64(weight.first));
    if (keys.second) {
        put(object, keys.second, json_object_new_int64(weight.second));
    }
}

static void put_name(json_object *row, const struct place_name *name) {
    static const char *const keys[GROUPING_COUNT] = {[BY_SITE] = "location",
                                                     [BY_FUNCTION] = "function",
                                                     [BY_FILE] = "file",
                                                     [BY_TYPE] = "type",
                                                     [BY_SYMBOL] = "function"};
    g_autofree char *text = place_name_text(name);
    put(row, keys[name->grouping], new_string(text));
    put(row, name->grouping == BY_SITE ? "function" : "file", new_string(name->detail));
}

static void put_place_in_tree(json_object *row, const struct branch *branch,
                              struct weight_keys keys, enum shape shape) {
    put_figure(row, "depth", branch->depth);
    if (shape == SHAPE_TOP_DOWN) {
        json_object *self = json_object_new_object();
        put_weight(self, keys, branch->self);
        put(row, "self", self);
    }
    put(row, "cut", branch->cut ? json_object_new_boolean(true) : NULL);
}

json_object *new_rows(const struct breakdown *breakdown, struct weight_keys keys) {
    const enum shape shape = breakdown->plan.shape;
    json_object *rows = json_object_new_array();
    json_object *callees = NULL;
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        if (!branch->name) {
            continue;
        }
        json_object *row = append_object(shape == SHAPE_LIST && branch->depth ? callees : rows);
        put_name(row, branch->name);
        put_weight(row, keys, branch->total);
        if (shape != SHAPE_LIST) {
            put_place_in_tree(row, branch, keys, shape);
        } else if (branch->children) {
            callees = json_object_new_array();
            json_object_object_add(row, "callees", callees);
        }
    }
    return rows;
}

void put_snapshot(json_object *object, const struct snapshot *snapshot) {
    put_figure(object, "time_ns", snapshot->time_ns);
    put(object, "label", new_string(snapshot->label));
    put_figure(object, "live_bytes", snapshot->live.bytes);
    put_figure(object, "live_blocks", snapshot->live.blocks);
}

/* Gauges of one name add up, since an object has each key once. */
static json_object *new_resident_parts(const struct heap_resident *residents,
                                       const struct resident *resident) {
    json_object *parts = json_object_new_object();
    for (uint32_t part = 0; part < residents->part_count; part++) {
        g_autofree char *name = g_utf8_make_valid(residents->parts[part]->name, -1);
        const uint64_t alike = json_object_get_uint64(json_object_object_get(parts, name));
        if (resident->parts[part] != FIGURE_UNKNOWN) {
            put_figure(parts, name, saturating_add(alike, resident->parts[part]));
        }
    }
    return parts;
}

json_object *new_snapshots(const struct heap *heap) {
    json_object *list = json_object_new_array();
    for (guint index = 0; index < heap->snapshots->len; index++) {
        json_object *object = append_object(list);
        put_snapshot(object, &g_array_index(heap->snapshots, struct snapshot, index));
        const struct resident *resident = heap_resident_at(&heap->residents, index + 1);
        if (resident) {
            put_figure(object, "resident_bytes", resident->bytes);
            put(object, "resident_parts", new_resident_parts(&heap->residents, resident));
        }
    }
    return list;
}
