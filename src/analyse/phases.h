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

    /* Where it last began, as most phases always begin in the same place. */
    uint32_t parent;
    uint32_t node;                  /* PHASE_ROOT at first */
    struct phase_times *node_times; /* NULL if it has no node */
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

void phases_move_row(struct phases *phases, struct phase_row *row, uint32_t parent,
                     enum phase_style style);

/* The row of a phase that begins inside the span with this tag. */
static inline struct phase_row *phases_enter(struct phases *phases, const struct record_type *type,
                                             uint32_t parent) {
    struct phase_row *row = name_table_row(&phases->by_name, type);
    if (G_UNLIKELY(row->parent != parent || row->node == PHASE_ROOT)) {
        phases_move_row(phases, row, parent, type->phase);
    }
    return row;
}

/* Gives the tag that the span must have when it is added. */
static inline uint32_t phases_begin(struct phases *phases, const struct span *span) {
    return phases_enter(phases, span->type, span->parent ? span->parent->tag : PHASE_ROOT)->node;
}

static inline void phase_times_merge(struct phase_times *times, struct phase_times more) {
    bool self_known = times->self_ns != FIGURE_UNKNOWN && more.self_ns != FIGURE_UNKNOWN;
    times->count += more.count;
    times->total_ns = saturating_add(times->total_ns, more.total_ns);
    times->self_ns = self_known ? saturating_add(times->self_ns, more.self_ns) : FIGURE_UNKNOWN;
    times->max_ns = MAX(times->max_ns, more.max_ns);
}

static inline void phase_times_add(struct phase_times *times, uint64_t total_ns, uint64_t self_ns) {
    if (G_UNLIKELY((times->total_ns | times->self_ns | total_ns | self_ns) > INT64_MAX)) {
        phase_times_merge(times, (struct phase_times){1, total_ns, self_ns, total_ns});
        return;
    }
    times->count++;
    times->total_ns += total_ns;
    times->self_ns += self_ns;
    times->max_ns = MAX(times->max_ns, total_ns);
}

__attribute__((always_inline)) static inline void phases_add(struct phases *phases,
                                                             const struct span *span) {
    uint64_t total_ns = span->end_ns - span->begin_ns;
    bool inside_known = span->begin_ns >= phases->trace->phases_from_ns;
    uint64_t self_ns = inside_known ? total_ns - span->children_ns : FIGURE_UNKNOWN;
    if (G_UNLIKELY(span->type->phase == PHASE_STOPPING)) {
        phase_times_add(&phases->stopping, total_ns, self_ns);
    }
    if (G_UNLIKELY(span->tag == PHASE_NO_NODE)) {
        struct phase_row *row = name_table_row(&phases->by_name, span->type);
        phase_times_add(&row->times, total_ns, self_ns);
        phases->outside_tree++;
    } else {
        struct phase_node *node = phases->nodes->pdata[span->tag];
        phase_times_add(&node->times, total_ns, self_ns);
    }
}

void phases_finish(struct phases *phases);
