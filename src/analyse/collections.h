/* Collections by reason and generation, and what they say about the heap. */
#pragma once

#include "analyse/collection_costs.h"

enum { COLLECTION_GROUP_LIMIT = 1000 };

struct collection_group {
    char *reason;        /* valid UTF-8, or NULL */
    uint64_t generation; /* or FIGURE_UNKNOWN */
    uint64_t count;
};

/* Bytes, over the time in which they are known to have built up. */
struct flow {
    uint64_t bytes;
    uint64_t elapsed_ns;
};

/* A figure that no collection gave is FIGURE_UNKNOWN. */
struct collections {
    uint64_t count;
    GPtrArray *groups;  /* of struct collection_group; once finished, most frequent first */
    uint64_t ungrouped; /* collections past the limit of groups */
    uint64_t max_heap_bytes;
    uint64_t last_heap_bytes;
    uint64_t max_live_bytes;
    uint64_t last_live_bytes;
    uint64_t allocated_bytes;
    uint64_t copied_bytes;
    uint64_t promoted_bytes;
    struct flow allocation;
    struct flow promotion;
    struct collection_costs costs; /* of one trace only */

    const struct trace *trace;
    const struct record_type *type;
    GHashTable *group_set;
    struct collection_group *latest_group; /* or NULL */
    size_t latest_reason_length;
    uint64_t previous_ns; /* FIGURE_UNKNOWN if the collection before may be missing */
};

void collections_init(struct collections *collections, const struct trace *trace);
void collections_clear(struct collections *collections);
void collections_add(struct collections *collections, const struct record *record);

/* Says that collections may be missing here. */
void collections_interrupt(struct collections *collections);
void collections_finish(struct collections *collections);

/* Whether any collection named its generation, or said what it promoted. */
bool collections_have_generations(const struct collections *collections);

/* Bytes a second, or FIGURE_UNKNOWN. */
uint64_t flow_rate(const struct flow *flow);
