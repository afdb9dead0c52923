/* Follows each of the MPS's "traces" from its creation to its end. Those that start are
   collections. */
#pragma once

#include "read/mps/generations.h"
#include "read/mps/memory.h"

struct mps_collections {
    struct mps_output *output;
    const struct mps_version *version;
    const struct mps_pauses *pauses;
    struct mps_memory *memory;
    struct mps_generations generations;
    struct record_type *type;
    const struct record_type *phase;
    GHashTable *by_address;
    GQueue under_way;         /* oldest first */
    uint64_t newest;          /* the address of the last to be created */
    uint64_t allocated_bytes; /* that collections have accounted for */
};

void mps_collections_init(struct mps_collections *collections, const struct mps_version *version,
                          const struct mps_pauses *pauses, struct mps_memory *memory);
void mps_collections_clear(struct mps_collections *collections);
void mps_collections_add(struct mps_collections *collections, const struct mps_event *event);

/* At the end of the file, adds one collection that is still under way. Returns false if none is. */
bool mps_collections_add_unfinished(struct mps_collections *collections);
