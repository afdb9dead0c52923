#include "present/export/weights.h"

static const struct {
    const char *name;
    const char *unit;
    struct measure measure;
    bool second;
} weighings[WEIGHING_COUNT] = {
    [WEIGH_ALLOCATED_BLOCKS] = {"alloc_objects", "count", {.kind = MEASURE_ALLOCATED}, true},
    [WEIGH_ALLOCATED_BYTES] = {"alloc_space", "bytes", {.kind = MEASURE_ALLOCATED}, false},
    [WEIGH_END_BLOCKS] = {"inuse_objects", "count", {MEASURE_LIVE, .at = MOMENT_END}, true},
    [WEIGH_END_BYTES] = {"inuse_space", "bytes", {MEASURE_LIVE, .at = MOMENT_END}, false},
    [WEIGH_PEAK_BLOCKS] = {"peak_objects", "count", {MEASURE_LIVE, .at = MOMENT_PEAK}, true},
    [WEIGH_PEAK_BYTES] = {"peak_space", "bytes", {MEASURE_LIVE, .at = MOMENT_PEAK}, false},
    [WEIGH_SURVIVED_BYTES] = {"survived_space", "bytes", {.kind = MEASURE_SURVIVED}, false},
    [WEIGH_CALLS] = {"calls", "count", {.kind = MEASURE_CALLS}, false},
    [WEIGH_CODE_BYTES] = {"code_alloc_space", "bytes", {.kind = MEASURE_CALLS}, true},
};

const char *weighing_name(enum weighing weighing) { return weighings[weighing].name; }

const char *weighing_unit(enum weighing weighing) { return weighings[weighing].unit; }

static GArray *both_figures(const struct heap *heap, enum weighing weighing) {
    const struct measure measure = weighings[weighing].measure;
    if (measure_is_known(heap, measure) &&
        (!weighings[weighing].second || measure_has_second(heap, measure))) {
        return measure_loads(heap, measure);
    }
    const bool from_code = weighing_is_of_calls(weighing) && heap->profile->code_objects->len;
    return from_code ? loads_of_code(heap->profile) : NULL;
}

GArray *weighing_loads(const struct heap *heap, enum weighing weighing) {
    GArray *loads = both_figures(heap, weighing);
    guint kept = 0;
    for (guint index = 0; loads && index < loads->len; index++) {
        struct load load = g_array_index(loads, struct load, index);
        load.weight = (struct weight){.first = weighings[weighing].second ? load.weight.second
                                                                          : load.weight.first};
        if (load.weight.first) {
            g_array_index(loads, struct load, kept++) = load;
        }
    }
    /* Code objects do not say whether they counted bytes. */
    if (!kept && weighing == WEIGH_CODE_BYTES) {
        g_clear_pointer(&loads, g_array_unref);
    }
    return loads ? g_array_set_size(loads, kept) : NULL;
}

bool weighing_has_data(const struct heap *heap, enum weighing weighing) {
    g_autoptr(GArray) loads = weighing_loads(heap, weighing);
    return loads && loads->len;
}

bool weighing_choose(const struct heap *heap, enum weighing *weighing) {
    static const enum weighing preferred[] = {
        WEIGH_ALLOCATED_BYTES,  WEIGH_PEAK_BYTES,  WEIGH_SURVIVED_BYTES, WEIGH_CALLS,
        WEIGH_ALLOCATED_BLOCKS, WEIGH_PEAK_BLOCKS, WEIGH_CODE_BYTES};
    for (size_t index = 0; index < G_N_ELEMENTS(preferred); index++) {
        if (weighing_has_data(heap, preferred[index])) {
            *weighing = preferred[index];
            return true;
        }
    }
    return false;
}
