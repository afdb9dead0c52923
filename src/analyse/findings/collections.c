/* Rules on why the collector has so much to do. */
#include "analyse/findings/rules.h"

enum { LEAST_EXPLICIT = 5, LEAST_CRAMPED = 10, LEAST_YOUNG = 20 };

static const struct collection_cost *cost_of(const struct summary *summary,
                                             enum collection_sort sort) {
    return &summary->collections.costs.by_sort[sort];
}

/* For a runtime that marks the requested collections by phases, and not by their reasons. */
static struct collection_cost explicit_phases(const struct phases *phases,
                                              const struct phase_node **longest) {
    struct collection_cost cost = {0};
    for (guint index = 0; index < phases->tree->len; index++) {
        const struct phase_node *node = phases->tree->pdata[index];
        if (!node->depth && node->style == PHASE_PAUSE &&
            g_str_has_prefix(node->name, "explicit")) {
            *longest = *longest ? *longest : node;
            cost.count += node->times.count;
            cost.pause_ns = saturating_add(cost.pause_ns, node->times.total_ns);
        }
    }
    return cost;
}

bool find_explicit_collections(const struct summary *summary, struct finding *finding) {
    struct collection_cost cost = *cost_of(summary, SORT_EXPLICIT);
    const struct phase_node *longest = NULL;
    if (!cost.count) {
        cost = explicit_phases(&summary->phases, &longest);
    }
    if (longest) {
        blame_phase(finding, longest->name, longest->times.total_ns, cost.pause_ns);
    }
    return charge(summary, finding, cost.count, cost.pause_ns, 0.05) &&
           cost.count >= LEAST_EXPLICIT && cost.pause_ns >= finding->cost.all_pauses_ns / 4;
}

bool find_small_heap(const struct summary *summary, struct finding *finding) {
    const struct collection_cost *cost = cost_of(summary, SORT_CRAMPED);
    /* A generational collector may be making full collections only to take the snapshots. */
    const bool for_snapshots = summary->collections.costs.oldest_generation != FIGURE_UNKNOWN &&
                               summary->heap.snapshots->len >= cost->count / 2;
    if (cost->count < LEAST_CRAMPED || !has_full_collections(summary) || for_snapshots) {
        return false;
    }
    finding->room =
        (struct room_figures){cost->allocated_bytes / cost->count, cost->kept_bytes / cost->count,
                              !cost->second_best, cost->unexplained};
    return charge(summary, finding, cost->count, cost->pause_ns, 0.25);
}

static uint64_t bytes_in_gauge(const struct summary *summary, const char *name) {
    const struct counter_row *row = g_hash_table_lookup(summary->counters.by_name, name);
    const bool known = row && row->samples && row->unit == FIELD_BYTES;
    return known ? (uint64_t)MIN(row->sum, (long double)INT64_MAX) : 0;
}

/* For a runtime whose collections have no sizes, but which samples what each young one did. */
static struct collection_cost young_by_gauges(const struct summary *summary) {
    const struct phase_row *row = g_hash_table_lookup(summary->phases.by_name.by_name, "minor");
    if (!row) {
        return (struct collection_cost){0};
    }
    /* Each thread that takes part in a collection has the phase. */
    const uint64_t collections = summary->collections.count;
    return (struct collection_cost){.count = collections ? MIN(row->times.count, collections)
                                                         : row->times.count,
                                    .pause_ns = row->times.total_ns,
                                    .allocated_bytes = bytes_in_gauge(summary, "minor_allocated"),
                                    .kept_bytes = bytes_in_gauge(summary, "minor_promoted")};
}

bool find_high_survival(const struct summary *summary, struct finding *finding) {
    const struct collections *collections = &summary->collections;
    const struct collection_cost cost = cost_of(summary, SORT_YOUNG)->count
                                            ? *cost_of(summary, SORT_YOUNG)
                                            : young_by_gauges(summary);
    const uint64_t kept = young_survivors(&cost);
    const bool has_older = !cost.second_best || collections->costs.oldest_generation > 0;
    /* Survivors that stay are the program's data. Only those that die later were moved in vain. */
    bool is_live = false;
    const uint64_t held = most_held(summary, &is_live);
    const bool in_vain =
        held == FIGURE_UNKNOWN ? kept >= 256 * MEBIBYTE : kept >= 16 * MEBIBYTE && kept / 3 >= held;
    if (cost.count < LEAST_YOUNG || !has_older || !in_vain ||
        ratio(kept, cost.allocated_bytes) < 0.15 ||
        !charge(summary, finding, cost.count, cost.pause_ns, 0.2)) {
        return false;
    }
    finding->survival = (struct survival_figures){
        .allocated_bytes = cost.allocated_bytes,
        .survived_bytes = cost.kept_bytes,
        .promoted = !cost.second_best,
        .max_live_bytes = collections->max_live_bytes,
        .known_to_die = held != FIGURE_UNKNOWN,
        .heap_grows = summary->findings.by_rule[RULE_GROWING_HEAP].traces > 0};
    blame_sites(summary, finding, (struct measure){.kind = MEASURE_SURVIVED});
    return true;
}
