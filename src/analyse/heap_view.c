#include "analyse/heap_view.h"

struct heap_view heap_view_make(const struct heap *heap, struct measure measure,
                                struct breakdown_plan plan) {
    plan.calls = measure.kind == MEASURE_CALLS;
    plan.needs_first = measure.kind == MEASURE_SHORT_LIVED;
    return (struct heap_view){measure, measure_has_second(heap, measure),
                              breakdown_new(heap->profile, measure_loads(heap, measure), plan)};
}

void heap_view_clear(void *view) { breakdown_free(((struct heap_view *)view)->breakdown); }

enum grouping heap_view_natural_grouping(const struct heap *heap) {
    return heap->profile->has_points ? BY_SITE : BY_TYPE;
}

struct measure heap_view_usual_measure(const struct heap *heap, enum measure_kind kind) {
    const int64_t last = heap->snapshots->len > 1 ? (int64_t)heap->snapshots->len : MOMENT_END;
    return (struct measure){kind, kind == MEASURE_GROWTH ? last : MOMENT_PEAK, 1};
}

bool heap_view_is_telling(const struct heap *heap, struct measure measure) {
    return measure_is_known(heap, measure) &&
           (measure.kind != MEASURE_GROWTH ||
            heap_resolve(heap, measure.at) != heap_resolve(heap, measure.since));
}
