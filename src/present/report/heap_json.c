#include "present/report/heap_json.h"

#include "model/figure.h"
#include "present/breakdown_json.h"

enum { TOP_SITES = 10 };

static json_object *new_top_sites(const struct heap *heap, enum measure_kind kind) {
    const struct measure measure = heap_view_usual_measure(heap, kind);
    if (!heap->profile->has_points || !measure_is_known(heap, measure)) {
        return NULL;
    }
    struct heap_view view =
        heap_view_make(heap, measure, (struct breakdown_plan){.row_limit = TOP_SITES});
    json_object *rows = new_rows(view.breakdown, keys_of_measure(kind, view.has_second));
    heap_view_clear(&view);
    return rows;
}

/* From the tree, or else from the code objects. */
static json_object *new_calls(const struct heap *heap) {
    const struct measure measure = {.kind = MEASURE_CALLS};
    GArray *loads = measure_is_known(heap, measure) ? measure_loads(heap, measure)
                                                    : loads_of_code(heap->profile);
    g_autoptr(owned_breakdown) breakdown = breakdown_new(
        heap->profile, loads,
        (struct breakdown_plan){.grouping = BY_SYMBOL, .calls = true, .keeps_zeros = true});
    json_object *calls = json_object_new_object();
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        g_autofree char *name = place_name_text(branch->name);
        const uint64_t alike = json_object_get_uint64(json_object_object_get(calls, name));
        put_figure(calls, name, saturating_add(alike, (uint64_t)branch->total.first));
    }
    return calls;
}

void put_heap_profile(json_object *report, const struct summary *summary) {
    const struct heap *heap = &summary->heap;
    struct snapshot peak;
    if (heap_moment(heap, MOMENT_PEAK, &peak)) {
        put_figure(report, "peak_bytes", peak.live.bytes);
    }
    put(report, "snapshots", new_snapshots(heap));
    put(report, "top_sites", new_top_sites(heap, MEASURE_LIVE));
    put(report, "top_allocating_sites", new_top_sites(heap, MEASURE_ALLOCATED));
    put_figure(report, "survived_bytes", heap->survived_bytes);
    put(report, "top_surviving_sites", new_top_sites(heap, MEASURE_SURVIVED));
    put(report, "calls", new_calls(heap));
}

void put_pause_survivors(json_object *object, const struct summary *summary,
                         const struct pause *pause) {
    g_autoptr(owned_breakdown) sites = summary_pause_sites(summary, pause, TOP_SITES);
    if (sites) {
        const struct weight_keys keys =
            keys_of_measure(MEASURE_SURVIVED, summary->heap.promoted_bytes != FIGURE_UNKNOWN);
        put_weight(object, keys, sites->total);
        put(object, "sites", new_rows(sites, keys));
    }
}
