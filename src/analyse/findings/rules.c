#include "analyse/findings/rules.h"

/* A site with less than this share is not worth naming. */
static const double LEAST_BLAME = 0.05;

bool charge(const struct summary *summary, struct finding *finding, uint64_t count,
            uint64_t pause_ns, double least_share) {
    struct cost *cost = &finding->cost;
    *cost = (struct cost){count, pause_ns, summary->pauses.all.durations.total, 0};
    summary_collector_share(summary, &cost->collector_share);
    finding->severity = cost->collector_share * ratio(pause_ns, cost->all_pauses_ns);
    return pause_ns >= MATERIAL_NS && finding->severity >= least_share;
}

void blame_sites(const struct summary *summary, struct finding *finding, struct measure measure) {
    const struct heap *heap = &summary->heap;
    if (!heap_view_is_telling(heap, measure)) {
        return;
    }
    struct heap_view view = heap_view_make(
        heap, measure, (struct breakdown_plan){.grouping = heap_view_natural_grouping(heap)});
    const uint64_t whole = (uint64_t)MAX(view.breakdown->total.first, 0);
    for (guint index = 0;
         index < view.breakdown->branches->len && finding->culprit_count < CULPRIT_LIMIT; index++) {
        const struct branch *branch = breakdown_branch(view.breakdown, index);
        const uint64_t amount = (uint64_t)MAX(branch->total.first, 0);
        if (branch->name && ratio(amount, whole) >= LEAST_BLAME) {
            const char *detail = branch->name->detail;
            finding->culprits[finding->culprit_count++] =
                (struct culprit){place_name_text(branch->name),
                                 detail == branch->name->stem ? NULL : g_strdup(detail), amount};
        }
    }
    finding->culprits_whole = whole;
    finding->has_stacks = heap->profile->has_points;
    finding->sampled = heap->profile->estimated;
    heap_view_clear(&view);
}

void blame_phase(struct finding *finding, const char *name, uint64_t part_ns, uint64_t whole_ns) {
    finding->culprits[0] = (struct culprit){g_strdup(name), NULL, part_ns};
    finding->culprit_count = 1;
    finding->culprits_whole = whole_ns;
}

uint64_t most_held(const struct summary *summary, bool *is_live) {
    const struct collections *collections = &summary->collections;
    *is_live = collections->max_live_bytes != FIGURE_UNKNOWN;
    return *is_live ? collections->max_live_bytes : collections->max_heap_bytes;
}

bool has_full_collections(const struct summary *summary) {
    const struct collections *collections = &summary->collections;
    return collections->costs.oldest_generation > 0 || collections->promoted_bytes == 0;
}
