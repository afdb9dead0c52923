/* Finds the collections among the records of the rings. Every domain takes part in a minor
   collection, and one leads it. Each major cycle ends with one of them. */
#pragma once

#include "read/ocaml/batch.h"
#include "read/ocaml/major_heap.h"
#include "read/ocaml/nesting.h"

/* One domain's part in them. */
struct participant {
    uint32_t thread;
    bool owes_collection; /* the one that ends a major cycle, whose size comes later */
    struct heap_share share;
    struct nesting nesting;
};

struct events_collections {
    const struct record_type *type;
    struct batch *batch;
    bool old_numbers;
    struct major_heap heap;
};

void events_collections_init(struct events_collections *collections, struct trace *trace,
                             struct batch *batch, bool old_numbers);

/* Takes each begin and end, before the participant's nesting does. */
void events_collections_add_step(struct events_collections *collections,
                                 struct participant *participant, uint64_t time_ns, bool begins,
                                 unsigned id);
void events_collections_add_counter(struct events_collections *collections,
                                    struct participant *participant, uint64_t time_ns, unsigned id,
                                    uint64_t value);

/* Adds any collection that is owed. For where the participant's records break off. */
void events_collections_settle(struct events_collections *collections,
                               struct participant *participant, uint64_t time_ns);
