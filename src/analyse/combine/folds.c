#include "analyse/combine/folds.h"

static void add_phases(struct phases *into, const struct phases *from) {
    for (guint index = 0; index < from->by_name.rows->len; index++) {
        const struct phase_row *row = from->by_name.rows->pdata[index];
        struct phase_row *sum = name_table_named(&into->by_name, row->name);
        phase_times_merge(&sum->times, row->times);
    }
    /* A node always comes after its parent. */
    uint32_t *nodes = g_new0(uint32_t, from->nodes->len);
    for (guint index = PHASE_ROOT + 1; index < from->nodes->len; index++) {
        const struct phase_node *node = from->nodes->pdata[index];
        const struct phase_row *row = name_table_named(&into->by_name, node->name);
        nodes[index] = phases_find_node(into, nodes[node->parent], row->name, node->style);
        if (nodes[index] != PHASE_NO_NODE) {
            struct phase_node *sum = into->nodes->pdata[nodes[index]];
            phase_times_merge(&sum->times, node->times);
        } else {
            into->outside_tree += node->times.count;
        }
    }
    g_free(nodes);
    into->outside_tree += from->outside_tree;
    phase_times_merge(&into->stopping, from->stopping);
}

/* The finish adds the nodes to the rows, which hold them already. */
void folds_prepare_finish(struct summary *summary) {
    struct phases *phases = &summary->phases;
    for (guint index = PHASE_ROOT + 1; index < phases->nodes->len; index++) {
        const struct phase_node *node = phases->nodes->pdata[index];
        struct phase_row *row = name_table_named(&phases->by_name, node->name);
        row->times.count -= node->times.count;
        row->times.total_ns -= MIN(row->times.total_ns, node->times.total_ns);
        if (row->times.self_ns != FIGURE_UNKNOWN) {
            row->times.self_ns -= MIN(row->times.self_ns, node->times.self_ns);
        }
    }
}

static void add_group(struct collections *into, const struct collection_group *group) {
    struct collection_group *sum = g_hash_table_lookup(into->group_set, group);
    if (sum) {
        sum->count += group->count;
    } else if (into->groups->len == COLLECTION_GROUP_LIMIT) {
        into->ungrouped += group->count;
    } else {
        sum = g_memdup2(group, sizeof *group);
        sum->reason = g_strdup(group->reason);
        g_ptr_array_add(into->groups, sum);
        g_hash_table_add(into->group_set, sum);
    }
}

static void add_flow(struct flow *into, struct flow from) {
    into->bytes = saturating_add(into->bytes, from.bytes);
    into->elapsed_ns = saturating_add(into->elapsed_ns, from.elapsed_ns);
}

static void add_collections(struct collections *into, const struct collections *from) {
    into->count += from->count;
    into->ungrouped += from->ungrouped;
    for (guint index = 0; index < from->groups->len; index++) {
        add_group(into, from->groups->pdata[index]);
    }
    into->max_heap_bytes = figure_max(into->max_heap_bytes, from->max_heap_bytes);
    into->last_heap_bytes = figure_max(into->last_heap_bytes, from->last_heap_bytes);
    into->max_live_bytes = figure_max(into->max_live_bytes, from->max_live_bytes);
    into->last_live_bytes = figure_max(into->last_live_bytes, from->last_live_bytes);
    into->allocated_bytes = figure_add(into->allocated_bytes, from->allocated_bytes);
    into->copied_bytes = figure_add(into->copied_bytes, from->copied_bytes);
    into->promoted_bytes = figure_add(into->promoted_bytes, from->promoted_bytes);
    add_flow(&into->allocation, from->allocation);
    add_flow(&into->promotion, from->promotion);
}

static void add_recording(struct recording *into, const struct recording *from) {
    into->paused_ns = saturating_add(into->paused_ns, from->paused_ns);
    into->gaps += from->gaps;
    into->stall_count += from->stall_count;
    into->stall_ns = saturating_add(into->stall_ns, from->stall_ns);
    into->max_stall_ns = MAX(into->max_stall_ns, from->max_stall_ns);
}

void folds_add(struct summary *into, const struct summary *from) {
    add_phases(&into->phases, &from->phases);
    add_collections(&into->collections, &from->collections);
    add_recording(&into->recording, &from->recording);
    counters_merge(&into->counters, &from->counters);
}
