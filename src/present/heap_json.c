/* Its keys are promised to other programs, and are listed in docs/heap.md. */
#include "present/heap.h"

#include "present/breakdown_json.h"
#include "present/warnings.h"

static json_object *new_moment(const struct heap *heap, int64_t moment) {
    json_object *object = json_object_new_object();
    struct snapshot snapshot;
    if (heap_moment(heap, moment, &snapshot)) {
        put_unless_zero(object, "snapshot", (uint64_t)heap_snapshot_at(heap, moment));
        put_snapshot(object, &snapshot);
    }
    return object;
}

static uint64_t rows_left_out(const struct breakdown *breakdown) {
    uint64_t count = 0;
    for (guint index = 0; index < breakdown->branches->len; index++) {
        count += breakdown_branch(breakdown, index)->others;
    }
    return count;
}

static json_object *new_view(const struct heap *heap, const struct heap_view *view) {
    const enum measure_kind kind = view->measure.kind;
    const struct weight_keys keys = keys_of_measure(kind, view->has_second);
    json_object *object = json_object_new_object();
    if (kind == MEASURE_GROWTH) {
        put(object, "since", new_moment(heap, view->measure.since));
    }
    if (kind == MEASURE_GROWTH || kind == MEASURE_LIVE) {
        put(object, "at", new_moment(heap, view->measure.at));
    }
    put_weight(object, keys, view->breakdown->total);
    json_object_object_add(object, "rows", new_rows(view->breakdown, keys));
    put_unless_zero(object, "rows_left_out", rows_left_out(view->breakdown));
    return object;
}

void heap_print_json(const struct heap_page *page, FILE *out) {
    static const char *const view_keys[MEASURE_COUNT] = {
        [MEASURE_ALLOCATED] = "allocated",     [MEASURE_LIVE] = "live",
        [MEASURE_GROWTH] = "growth",           [MEASURE_SURVIVED] = "survived",
        [MEASURE_SHORT_LIVED] = "short_lived", [MEASURE_CALLS] = "calls"};
    const struct summary *summary = page->summary;
    const struct heap *heap = &summary->heap;
    g_autoptr(GPtrArray) warnings = warnings_of_heap(summary);
    json_object *document = new_document(summary->trace, summary->duration_ns, warnings);
    put_figure(document, "allocations", heap->allocated.blocks);
    put_figure(document, "allocated_bytes", heap->allocated.bytes);
    put(document, "peak", new_moment(heap, MOMENT_PEAK));
    put(document, "end", new_moment(heap, MOMENT_END));
    put(document, "snapshots", new_snapshots(heap));
    for (guint index = 0; index < page->views->len; index++) {
        const struct heap_view *view = &g_array_index(page->views, struct heap_view, index);
        put(document, view_keys[view->measure.kind], new_view(heap, view));
    }
    finish_document(document, out);
}
