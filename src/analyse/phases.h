/* Time in each phase: by name, and as a tree of the ways that phases nested. */
#pragma once

#include "analyse/matcher.h"
#include "analyse/name_table.h"

enum { PHASE_TREE_LIMIT = 10000 };

struct phase_times {
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns; /* FIGURE_UNKNOWN if phases inside were overwritten */
    uint64_t max_ns;
};

struct phase_row {
    const char *name;
    struct phase_times times;
    uint32_t cached_parent; /* of `cached_node`: most phases always begin in the same place */
    uint32_t cached_node;
};

/* Its count is 0 if only phases inside it were whole. */
struct phase_node {
    const char *name;
    enum phase_style style;
    struct phase_times times;
    uint32_t parent;
    uint32_t depth; /* 0 for an outermost phase */
    bool occupied;  /* it, or a node inside it, has a count */
    GPtrArray *children;
};

struct phases {
    struct name_table by_name; /* of struct phase_row; a count may be 0 */
    GPtrArray *tree;           /* once finished, of struct phase_node: depth first, longest first */
    uint64_t outside_tree;     /* spans that count only by name, because the tree was full */
    struct phase_times stopping; /* stopping the threads */

    const struct trace *trace;
    GPtrArray *nodes; /* the first is the root */
    GHashTable *node_by_place;
};

void phases_init(struct phases *phases, const struct trace *trace);
void phases_clear(struct phases *phases);

/* Gives the tag that the span must have when it is added. */
uint32_t phases_begin(struct phases *phases, const struct span *span);
void phases_add(struct phases *phases, const struct span *span);
void phases_finish(struct phases *phases);
