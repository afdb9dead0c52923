#include "analyse/measure.h"

bool measure_is_known(const struct heap *heap, struct measure measure) {
    struct snapshot unused;
    switch (measure.kind) {
    case MEASURE_ALLOCATED:
        return heap->allocated.bytes != FIGURE_UNKNOWN;
    case MEASURE_LIVE:
        return heap_moment(heap, measure.at, &unused);
    case MEASURE_GROWTH:
        return heap_moment(heap, measure.at, &unused) && heap_moment(heap, measure.since, &unused);
    case MEASURE_SURVIVED:
        return heap->survived_bytes != FIGURE_UNKNOWN;
    case MEASURE_SHORT_LIVED:
        return heap->short_lived != FIGURE_UNKNOWN;
    default:
        return heap->calls != FIGURE_UNKNOWN;
    }
}

static bool has_blocks_at(const struct heap *heap, int64_t moment) {
    struct snapshot snapshot;
    return heap_moment(heap, moment, &snapshot) && snapshot.live.blocks != FIGURE_UNKNOWN;
}

bool measure_has_second(const struct heap *heap, struct measure measure) {
    switch (measure.kind) {
    case MEASURE_ALLOCATED:
    case MEASURE_SHORT_LIVED:
        return heap->allocated.blocks != FIGURE_UNKNOWN;
    case MEASURE_LIVE:
        return has_blocks_at(heap, measure.at);
    case MEASURE_GROWTH:
        return has_blocks_at(heap, measure.at) && has_blocks_at(heap, measure.since);
    default:
        return measure.kind == MEASURE_SURVIVED && heap->promoted_bytes != FIGURE_UNKNOWN;
    }
}

static GArray *loads_new(void) { return g_array_new(false, false, sizeof(struct load)); }

static void add_load(GArray *loads, struct load load) {
    if (!weight_is_zero(load.weight)) {
        g_array_append_val(loads, load);
    }
}

static void add_at_site(GArray *loads, const struct site *site, struct weight weight, bool less) {
    add_load(loads, (struct load){site->node, site->point, site->type,
                                  less ? weight_negated(weight) : weight});
}

static void add_rows(GArray *loads, const struct profile *profile, const GArray *rows, bool less) {
    for (guint index = 0; index < rows->len; index++) {
        const struct site_row *row = &g_array_index(rows, struct site_row, index);
        add_at_site(loads, profile_site(profile, row->site), weight_of(row->bytes, row->blocks),
                    less);
    }
}

static struct usage live_at(const struct site *site, int64_t moment) {
    return moment == MOMENT_PEAK ? site->at_peak : site->at_end;
}

static void add_moment(GArray *loads, const struct heap *heap, int64_t moment, bool less) {
    moment = heap_resolve(heap, moment);
    if (moment > 0) {
        add_rows(loads, heap->profile, heap_rows(heap, moment), less);
        return;
    }
    for (uint32_t index = 0; index < heap->profile->sites->len; index++) {
        const struct site *site = profile_site(heap->profile, index);
        const struct usage live = live_at(site, moment);
        add_at_site(loads, site, weight_of(live.bytes, live.blocks), less);
    }
}

static struct weight weight_over_run(const struct heap *heap, enum measure_kind kind,
                                     uint32_t index) {
    const struct site *site = profile_site(heap->profile, index);
    if (kind == MEASURE_SURVIVED) {
        return index < heap->survivors->len ? g_array_index(heap->survivors, struct weight, index)
                                            : (struct weight){0};
    }
    return weight_of(kind == MEASURE_ALLOCATED ? site->allocated.bytes : site->short_lived,
                     site->allocated.blocks);
}

GArray *measure_loads(const struct heap *heap, struct measure measure) {
    const struct profile *profile = heap->profile;
    GArray *loads = loads_new();
    switch (measure.kind) {
    case MEASURE_GROWTH:
        add_moment(loads, heap, measure.since, true);
        G_GNUC_FALLTHROUGH;
    case MEASURE_LIVE:
        add_moment(loads, heap, measure.at, false);
        break;
    case MEASURE_CALLS:
        for (uint32_t index = 1; index < profile->nodes->len; index++) {
            const struct node *node = profile_node(profile, index);
            add_load(loads, (struct load){node->parent, node->point, node->callee,
                                          weight_of(node->calls, 0)});
        }
        break;
    default:
        for (uint32_t index = 0; index < profile->sites->len; index++) {
            add_at_site(loads, profile_site(profile, index),
                        weight_over_run(heap, measure.kind, index), false);
        }
    }
    return loads;
}

GArray *measure_rows(const struct heap *heap, struct measure measure) {
    const int64_t moment = measure.kind == MEASURE_LIVE ? heap_resolve(heap, measure.at) : 0;
    if (moment > 0) {
        return g_array_ref((GArray *)heap_rows(heap, moment));
    }
    GArray *rows = g_array_new(false, false, sizeof(struct site_row));
    for (uint32_t index = 0; index < heap->profile->sites->len; index++) {
        const struct site_row row = {
            .site = index,
            .bytes = moment ? live_at(profile_site(heap->profile, index), moment).bytes
                            : (uint64_t)weight_over_run(heap, measure.kind, index).first};
        if (row.bytes) {
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

GArray *loads_of_rows(const struct profile *profile, const GPtrArray *lists) {
    GArray *loads = loads_new();
    for (guint index = 0; index < lists->len; index++) {
        add_rows(loads, profile, lists->pdata[index], false);
    }
    return loads;
}

GArray *loads_of_code(const struct profile *profile) {
    GArray *loads = loads_new();
    for (guint index = 0; index < profile->code_objects->len; index++) {
        const struct code_object *code =
            &g_array_index(profile->code_objects, struct code_object, index);
        const struct load load = {.target = code->place,
                                  .weight = weight_of(code->entries, code->allocated_bytes)};
        g_array_append_val(loads, load);
    }
    return loads;
}
