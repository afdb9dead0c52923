/* Nearly every program makes many short-lived objects, so this rule needs signs of a cost. */
#include "analyse/findings/rules.h"

enum {
    LEAST_SHORT_LIVED = 1000000,
    LEAST_PER_SECOND = 250000,
    LEAST_COLLECTIONS = 100,
    LEAST_TURNOVER = 50,
};

static bool find_needless_blocks(const struct summary *summary, struct finding *finding) {
    const uint64_t short_lived = summary->heap.short_lived;
    const uint64_t allocations = summary->heap.allocated.blocks;
    const uint64_t recorded_ns = summary->duration_ns - summary->recording.paused_ns;
    if (short_lived == FIGURE_UNKNOWN || allocations == FIGURE_UNKNOWN ||
        short_lived < LEAST_SHORT_LIVED || ratio(short_lived, allocations) < 2.0 / 3 ||
        ratio(short_lived, recorded_ns) * 1e9 < LEAST_PER_SECOND) {
        return false;
    }
    finding->churn = (struct churn_figures){
        .short_lived = short_lived, .allocations = allocations, .duration_ns = recorded_ns};
    finding->severity = ratio(short_lived, allocations);
    blame_sites(summary, finding, (struct measure){.kind = MEASURE_SHORT_LIVED});
    return true;
}

static bool has_other_cause(const struct findings *findings) {
    const struct finding *by_rule = findings->by_rule;
    return by_rule[RULE_EXPLICIT_COLLECTIONS].traces || by_rule[RULE_SLOW_STOPPING].traces ||
           by_rule[RULE_SMALL_HEAP].traces || by_rule[RULE_HIGH_SURVIVAL].traces;
}

static bool find_costly_garbage(const struct summary *summary, struct finding *finding) {
    const struct collections *collections = &summary->collections;
    const uint64_t allocated = collections->allocated_bytes;
    bool is_live = false;
    const uint64_t held = most_held(summary, &is_live);
    /* What is copied has not died young. */
    const bool survives =
        collections->copied_bytes != FIGURE_UNKNOWN && collections->copied_bytes > allocated / 10;
    if (collections->count < LEAST_COLLECTIONS || allocated == FIGURE_UNKNOWN ||
        allocated < 256 * MEBIBYTE || allocated / LEAST_TURNOVER < held || survives ||
        has_other_cause(&summary->findings) ||
        !charge(summary, finding, collections->count, summary->pauses.all.durations.total, 0.3)) {
        return false;
    }
    finding->churn = (struct churn_figures){.collected = true,
                                            .allocated_bytes = allocated,
                                            .max_held_bytes = held,
                                            .held_is_live = is_live};
    blame_sites(summary, finding, (struct measure){.kind = MEASURE_ALLOCATED});
    return true;
}

bool find_churn(const struct summary *summary, struct finding *finding) {
    return summary->collections.count ? find_costly_garbage(summary, finding)
                                      : find_needless_blocks(summary, finding);
}
