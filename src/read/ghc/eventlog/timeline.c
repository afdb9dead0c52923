#include "read/ghc/eventlog/timeline.h"

#include "model/figure.h"
#include "read/common_types.h"

/* Begins at the first of overlapping beginnings, and ends with the last of their ends. */
struct merged_phase {
    const struct record_type *type;
    uint64_t depth;
    uint32_t thread;
};

struct timeline {
    struct trace *trace;
    GPtrArray *pauses; /* of struct record_type, by generation; or NULL */
    struct merged_phase any_pause;
    struct merged_phase sync; /* some versions log each of its ends twice */
    const struct record_type *stopping;
    const struct record_type *marking;
    const struct record_type *sweeping;
    const struct record_type *collection;
    const struct record_type *slop;
    const struct record_type *fragmentation;
    const struct record_type *blocks;
    const struct record_type *mark;
    const struct record_type *gap;
    uint64_t allocated; /* since the last collection, or FIGURE_UNKNOWN */
};

struct timeline *timeline_new(struct trace *trace) {
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline =
        (struct timeline){.trace = trace, .pauses = g_ptr_array_new(), .allocated = FIGURE_UNKNOWN};
    timeline->any_pause.type = phase_type_add(trace, "gc", PHASE_PAUSE, "A collection");
    timeline->sync.type =
        phase_type_add(trace, "nonmoving_sync", PHASE_PLAIN, "The program stops to finish marking");
    timeline->stopping = phase_type_add(trace, "stop_threads", PHASE_STOPPING,
                                        "The wait for other capabilities to stop, before a pause");
    timeline->marking = phase_type_add(trace, "nonmoving_mark", PHASE_CONCURRENT, "Marking");
    timeline->sweeping = phase_type_add(trace, "nonmoving_sweep", PHASE_CONCURRENT, "Sweeping");
    timeline->collection = collection_type_add(trace, "A collection");
    timeline->slop = gauge_type_add(trace, "slop", FIELD_BYTES, "Unused ends of blocks");
    timeline->fragmentation =
        gauge_type_add(trace, "fragmentation", FIELD_BYTES, "Memory held but in no block");
    timeline->blocks =
        gauge_type_add(trace, "blocks_size", FIELD_BYTES, "Memory in allocated blocks");
    struct record_type *mark = trace_add_type(trace, "mark", "mark", "A marker");
    record_type_add_field(mark, "text", FIELD_TEXT);
    timeline->mark = mark;
    timeline->gap = trace_add_type(trace, "gap", "gap", "Events are missing");
    return timeline;
}

void timeline_free(struct timeline *timeline) {
    g_ptr_array_unref(timeline->pauses);
    g_free(timeline);
}

static void step_merged(struct merged_phase *phase, struct batch *batch, uint32_t thread,
                        enum role role) {
    if (role == ROLE_BEGIN && !phase->depth++) {
        phase->thread = thread;
        batch_add(batch, phase->type, role, thread);
    } else if (role == ROLE_END && phase->depth && !--phase->depth) {
        batch_add(batch, phase->type, role, phase->thread);
    }
}

void timeline_pause(struct timeline *timeline, struct batch *batch, uint32_t thread, enum role role,
                    uint64_t generation) {
    if (generation == FIGURE_UNKNOWN) {
        step_merged(&timeline->any_pause, batch, thread, role);
        return;
    }
    GPtrArray *pauses = timeline->pauses;
    if (generation >= pauses->len) {
        g_ptr_array_set_size(pauses, (int)generation + 1);
    }
    if (!pauses->pdata[generation]) {
        g_autofree char *name = g_strdup_printf("gc_gen%u", (unsigned)generation);
        pauses->pdata[generation] = (void *)phase_type_add(timeline->trace, name, PHASE_PAUSE,
                                                           "A collection up to this generation");
    }
    batch_add(batch, pauses->pdata[generation], role, thread);
}

void timeline_wait(struct timeline *timeline, struct batch *batch, uint32_t thread,
                   enum role role) {
    batch_add(batch, timeline->stopping, role, thread);
}

void timeline_allocate(struct timeline *timeline, uint64_t before, uint64_t after) {
    timeline->allocated = figure_add(timeline->allocated, after - MIN(before, after));
}

static void sample(struct batch *batch, const struct record_type *gauge, uint32_t thread,
                   uint64_t bytes) {
    if (bytes != FIGURE_UNKNOWN) {
        batch_add(batch, gauge, ROLE_GAUGE, thread)->number = bytes;
    }
}

void timeline_collect(struct timeline *timeline, struct batch *batch, uint32_t thread,
                      const struct collection_figures *figures) {
    static const struct text no_reason;
    union value *values = batch_add(batch, timeline->collection, ROLE_COLLECTION, thread);
    values[COLLECTION_REASON].text = &no_reason;
    values[COLLECTION_GENERATION].number = figures->generation;
    values[COLLECTION_HEAP].number = figures->heap;
    values[COLLECTION_LIVE].number = figures->live;
    values[COLLECTION_ALLOCATED].number = timeline->allocated;
    values[COLLECTION_COPIED].number = figures->copied;
    values[COLLECTION_PROMOTED].number = FIGURE_UNKNOWN;
    timeline->allocated = FIGURE_UNKNOWN;
    sample(batch, timeline->slop, thread, figures->slop);
    sample(batch, timeline->fragmentation, thread, figures->fragmentation);
    sample(batch, timeline->blocks, thread, figures->blocks);
}

void timeline_gap(struct timeline *timeline, struct batch *batch, uint32_t thread) {
    timeline->any_pause.depth = timeline->sync.depth = 0;
    batch_add(batch, timeline->gap, ROLE_GAP, thread);
}

void timeline_step(struct timeline *timeline, struct batch *batch, uint32_t thread,
                   const struct event *event) {
    struct payload payload = event->payload;
    const uint16_t id = event->id;
    const enum role role = id == CONC_MARK_BEGIN || id == CONC_SYNC_BEGIN || id == CONC_SWEEP_BEGIN
                               ? ROLE_BEGIN
                               : ROLE_END;
    if (id == USER_MARKER) {
        const struct text *text = batch_copy(batch, payload_rest(&payload));
        batch_add(batch, timeline->mark, ROLE_MARK, thread)->text = text;
    } else if (id == CONC_SYNC_BEGIN || id == CONC_SYNC_END) {
        step_merged(&timeline->sync, batch, thread, role);
    } else {
        const bool marking = id == CONC_MARK_BEGIN || id == CONC_MARK_END;
        batch_add(batch, marking ? timeline->marking : timeline->sweeping, role, thread);
    }
}
