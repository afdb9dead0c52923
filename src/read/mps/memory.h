/* What the pools hold, what is mapped, and what the client has allocated. */
#pragma once

#include "read/mps/labels.h"
#include "read/mps/survey.h"

struct mps_memory {
    uint64_t pool_bytes; /* or FIGURE_UNKNOWN */

    struct mps_output *output;
    const struct mps_labels *labels;
    const struct mps_survey *survey;
    struct record_type *snapshot_type;
    const struct record_type *pool_gauge;
    const struct record_type *mapped_gauge;
    GHashTable *pools;
    GPtrArray *holders; /* the pools that have ever held memory */
    GTree *ranges;      /* NULL if frees name their pool */
    GHashTable *sites;  /* by name */
    GPtrArray *rows;    /* of the snapshots in the output */
    GHashTable *client_buffers;
    uint64_t allocations;
    uint64_t collections;
    uint64_t mapped_bytes;
    uint64_t filled_bytes;
    uint64_t spare_bytes;
};

void mps_memory_init(struct mps_memory *memory, struct mps_output *output,
                     const struct mps_labels *labels, const struct mps_survey *survey,
                     const struct mps_version *version);
void mps_memory_clear(struct mps_memory *memory);
void mps_memory_add(struct mps_memory *memory, const struct mps_event *event);

/* Each may add a snapshot of the pools. */
void mps_memory_end_collection(struct mps_memory *memory);
void mps_memory_finish(struct mps_memory *memory);

/* Call it when the output has been used. */
void mps_memory_release_rows(struct mps_memory *memory);

/* Through allocation points, so far; or FIGURE_UNKNOWN. */
uint64_t mps_memory_allocated(const struct mps_memory *memory);
