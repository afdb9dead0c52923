/* One measure of the heap, broken down one way. */
#pragma once

#include "analyse/breakdown.h"
#include "analyse/measure.h"

struct heap_view {
    struct measure measure;
    bool has_second;
    struct breakdown *breakdown;
};

/* The measure is known. What in the plan follows from the measure is filled in. */
struct heap_view heap_view_make(const struct heap *heap, struct measure measure,
                                struct breakdown_plan plan);
void heap_view_clear(void *view);

/* By site, unless the trace knows only types. */
enum grouping heap_view_natural_grouping(const struct heap *heap);

/* The measure at its usual moments: live at the peak, and growth from the first snapshot to the
   last. With only one snapshot, growth is from that to the end. */
struct measure heap_view_usual_measure(const struct heap *heap, enum measure_kind kind);

/* Whether the measure is known, and compares no moment with itself. */
bool heap_view_is_telling(const struct heap *heap, struct measure measure);
