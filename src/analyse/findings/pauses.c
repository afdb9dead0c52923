/* Rules on where the time of pauses went. */
#include "analyse/findings/rules.h"

enum { LEAST_STOPS = 5, LEAST_LONG_PAUSES = 5, LONG_OVER_MEDIAN = 5 };

#define LONG_PAUSE_NS (25 * MILLISECOND)
#define VERY_LONG_PAUSE_NS (100 * MILLISECOND)

/* Flight mode can keep more pauses than stops, so the two are compared by their means. */
bool find_slow_stopping(const struct summary *summary, struct finding *finding) {
    const struct phase_times *stops = &summary->phases.stopping;
    const struct distribution *pauses = &summary->pauses.all.durations;
    if (stops->count < LEAST_STOPS || !pauses->count) {
        return false;
    }
    const uint64_t mean_pause_ns = pauses->total / pauses->count;
    finding->stopping =
        (struct stopping_figures){stops->count, stops->total_ns, stops->max_ns, mean_pause_ns};
    /* The worst stop is left out, since one accident is no pattern. */
    const uint64_t usual_total_ns = stops->total_ns - stops->max_ns;
    const uint64_t usual_ns = usual_total_ns / (stops->count - 1);
    finding->severity = (double)usual_ns;
    return usual_total_ns >= MATERIAL_NS && usual_ns >= MILLISECOND &&
           usual_ns >= mean_pause_ns / 3;
}

/* A pause's only part says nothing that its own name does not. */
static const char *dominant_part(const struct pause *pause) {
    const bool dominates =
        pause->part_count > 1 && pause->parts[0].total_ns > pause->duration_ns / 2;
    return dominates ? pause->parts[0].name : NULL;
}

static uint64_t time_in_part(const struct pause *pause, const char *name) {
    for (uint32_t index = 0; index < pause->part_count; index++) {
        if (pause->parts[index].name == name) {
            return pause->parts[index].total_ns;
        }
    }
    return 0;
}

static bool is_stopping(const struct phases *phases, const char *name) {
    for (guint index = 0; index < phases->tree->len; index++) {
        const struct phase_node *node = phases->tree->pdata[index];
        if (node->name == name && node->style == PHASE_STOPPING) {
            return true;
        }
    }
    return false;
}

bool find_dominant_phase(const struct summary *summary, struct finding *finding) {
    const GArray *longest = summary->pauses.all.longest;
    if (!longest || longest->len < LEAST_LONG_PAUSES) {
        return false;
    }
    const struct pause *pauses = &g_array_index(longest, struct pause, 0);
    const char *name = dominant_part(&pauses[0]);
    /* While a heap is being built, each long pause far outlasts the one before. */
    const bool recur = pauses[LEAST_LONG_PAUSES - 1].duration_ns >= pauses[1].duration_ns / 2;
    if (!name || !recur || pauses[0].duration_ns < MATERIAL_NS ||
        (summary->findings.by_rule[RULE_SLOW_STOPPING].traces &&
         is_stopping(&summary->phases, name))) {
        return false;
    }
    const uint64_t median_ns = distribution_percentile(&summary->pauses.all.durations, 500);
    const uint64_t outlier_ns = MIN(median_ns, VERY_LONG_PAUSE_NS) * LONG_OVER_MEDIAN;
    const uint64_t long_ns = CLAMP(outlier_ns, LONG_PAUSE_NS, VERY_LONG_PAUSE_NS);
    uint32_t count = 0;
    uint32_t dominated = 0;
    uint64_t part_ns = 0;
    uint64_t whole_ns = 0;
    for (; count < longest->len && pauses[count].duration_ns >= long_ns; count++) {
        dominated += dominant_part(&pauses[count]) == name;
        part_ns = saturating_add(part_ns, time_in_part(&pauses[count], name));
        whole_ns = saturating_add(whole_ns, pauses[count].duration_ns);
    }
    if (dominated < LEAST_LONG_PAUSES || ratio(part_ns, whole_ns) < 0.7) {
        return false;
    }
    finding->phase = (struct phase_figures){count, pauses[count - 1].duration_ns,
                                            pauses[0].duration_ns, median_ns, pauses[0].begin_ns};
    finding->severity = (double)pauses[0].duration_ns;
    blame_phase(finding, name, part_ns, whole_ns);
    return true;
}
