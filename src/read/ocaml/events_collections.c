#include "read/ocaml/events_collections.h"

#include "read/ocaml/events_names.h"

void events_collections_init(struct events_collections *collections, struct trace *trace,
                             struct batch *batch, bool old_numbers) {
    *collections = (struct events_collections){
        .type = ocaml_add_collection(trace), .batch = batch, .old_numbers = old_numbers};
    major_heap_init(&collections->heap);
}

static bool leads(const struct nesting *nesting, bool old_numbers) {
    return nesting_depth_of(nesting, old_numbers ? PHASE_LEADER_OLD : PHASE_LEADER) >
           nesting_depth_of(nesting, old_numbers ? PHASE_HANDLER_OLD : PHASE_HANDLER);
}

static unsigned cycle_phase(const struct events_collections *collections) {
    return collections->old_numbers ? PHASE_CYCLE_OLD : PHASE_CYCLE;
}

static union value *add(struct events_collections *collections,
                        const struct participant *participant, uint64_t time_ns) {
    union value *values = batch_add(collections->batch, ROLE_COLLECTION, collections->type, time_ns,
                                    participant->thread);
    memcpy(values, ocaml_minor_collection, sizeof ocaml_minor_collection);
    values[COLLECTION_HEAP].number = major_heap_take(&collections->heap);
    return values;
}

/* It stands for the whole cycle, and so is of no one generation. */
void events_collections_settle(struct events_collections *collections,
                               struct participant *participant, uint64_t time_ns) {
    static const struct text reason = {"end of major cycle", sizeof "end of major cycle" - 1,
                                       false};
    if (participant->owes_collection) {
        participant->owes_collection = false;
        union value *values = add(collections, participant, time_ns);
        values[COLLECTION_REASON].text = &reason;
        values[COLLECTION_GENERATION].number = FIGURE_UNKNOWN;
    }
}

/* Every domain reports its share of the heap before any leaves the cycle's phase. */
void events_collections_add_step(struct events_collections *collections,
                                 struct participant *participant, uint64_t time_ns, bool begins,
                                 unsigned id) {
    if (id != cycle_phase(collections) || !leads(&participant->nesting, collections->old_numbers)) {
        return;
    }
    if (begins) {
        major_heap_begin_round(&collections->heap, time_ns);
    } else {
        major_heap_end_round(&collections->heap);
        events_collections_settle(collections, participant, time_ns);
    }
}

void events_collections_add_counter(struct events_collections *collections,
                                    struct participant *participant, uint64_t time_ns, unsigned id,
                                    uint64_t value) {
    const struct nesting *nesting = &participant->nesting;
    major_heap_add_counter(&collections->heap, &participant->share, id, value);
    if (id != COUNTER_MINOR_ALLOCATED || !leads(nesting, collections->old_numbers)) {
        return;
    }
    if (!participant->owes_collection && nesting_depth_of(nesting, cycle_phase(collections))) {
        participant->owes_collection = true;
    } else {
        add(collections, participant, time_ns);
    }
}
