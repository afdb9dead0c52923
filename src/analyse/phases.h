/* Time in each phase: by name, and as a tree of the ways that phases nested. */
#pragma once

#include "analyse/matcher.h"
#include "analyse/name_table.h"
#include "model/figure.h"

enum { PHASE_ROOT = 0, PHASE_TREE_LIMIT = 10000, PHASE_NO_NODE };

struct phase_times {
    uint64_t count;
    uint64_t total_ns;
    uint64_t self_ns; /* FIGURE_UNKNOWN if phases inside were overwritten */
    uint64_t max_ns;
};

struct phase_row {
    const char *name;
    struct phase_times times; /* until the finish, only of spans outside the tree */
    uint32_t cached_parent;   /* of `cached_node`: most phases always begin in the same place */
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

/* Adds the node if it is new. */
uint32_t phases_find_node(struct phases *phases, uint32_t parent_index, const char *name,
                          enum phase_style style);

/* Gives the tag that the span must have when it is added. */
static inline uint32_t phases_begin(struct phases *phases, const struct span *span) {
    struct phase_row *row = name_table_row(&phases->by_name, span->type);
    uint32_t parent = span->parent ? span->parent->tag : PHASE_ROOT;
    if (row->cached_node == PHASE_ROOT || row->cached_parent != parent) {
        row->cached_parent = parent;
        row->cached_node = phases_find_node(phases, parent, row->name, span->type->phase);
    }
    return row->cached_node;
}

static inline void phase_times_merge(struct phase_times *times, struct phase_times more) {
    bool self_known = times->self_ns != FIGURE_UNKNOWN && more.self_ns != FIGURE_UNKNOWN;
    times->count += more.count;
    times->total_ns = saturating_add(times->total_ns, more.total_ns);
    times->self_ns = self_known ? saturating_add(times->self_ns, more.self_ns) : FIGURE_UNKNOWN;
    times->max_ns = MAX(times->max_ns, more.max_ns);
}

__attribute__((always_inline)) static inline void phases_add(struct phases *phases,
                                                             const struct span *span) {
    uint64_t total_ns = span->end_ns - span->begin_ns;
    bool inside_known = span->begin_ns >= phases->trace->phases_from_ns;
    uint64_t self_ns = inside_known ? total_ns - span->children_ns : FIGURE_UNKNOWN;
    const struct phase_times times = {1, total_ns, self_ns, total_ns};
    if (span->type->phase == PHASE_STOPPING) {
        phase_times_merge(&phases->stopping, times);
    }
    if (span->tag == PHASE_NO_NODE) {
        struct phase_row *row = name_table_row(&phases->by_name, span->type);
        phase_times_merge(&row->times, times);
        phases->outside_tree++;
    } else {
        struct phase_node *node = phases->nodes->pdata[span->tag];
        phase_times_merge(&node->times, times);
    }
}

void phases_finish(struct phases *phases);
