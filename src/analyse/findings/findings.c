#include "analyse/findings/rules.h"

/* A rule may look at what those before it found. */
static bool (*const rules[RULE_COUNT])(const struct summary *, struct finding *) = {
    [RULE_LOST_EVENTS] = find_lost_events,
    [RULE_GROWING_HEAP] = find_growing_heap,
    [RULE_EXPLICIT_COLLECTIONS] = find_explicit_collections,
    [RULE_SLOW_STOPPING] = find_slow_stopping,
    [RULE_SMALL_HEAP] = find_small_heap,
    [RULE_HIGH_SURVIVAL] = find_high_survival,
    [RULE_CHURN] = find_churn,
    [RULE_DOMINANT_PHASE] = find_dominant_phase,
};

static void clear_finding(struct finding *finding) {
    g_free(finding->trace);
    for (uint32_t index = 0; index < finding->culprit_count; index++) {
        g_free(finding->culprits[index].name);
        g_free(finding->culprits[index].function);
    }
    *finding = (struct finding){0};
}

void findings_clear(struct findings *findings) {
    for (size_t rule = 0; rule < RULE_COUNT; rule++) {
        clear_finding(&findings->by_rule[rule]);
    }
    findings->traces = 0;
}

void findings_find(struct findings *findings, const struct summary *summary) {
    findings_clear(findings);
    findings->traces = 1;
    const bool partial = summary->trace->overwritten || summary->trace->lost_events ||
                         summary->recording.gaps || summary->recording.paused_ns;
    for (size_t rule = 0; rule < RULE_COUNT; rule++) {
        struct finding *finding = &findings->by_rule[rule];
        if (rules[rule](summary, finding)) {
            finding->traces = 1;
            finding->partial = partial && rule != RULE_LOST_EVENTS;
        } else {
            clear_finding(finding);
        }
    }
}

static void copy_finding(struct finding *to, const struct finding *from, const char *name) {
    clear_finding(to);
    *to = *from;
    to->trace = g_strdup(from->trace ? from->trace : name);
    for (uint32_t index = 0; index < to->culprit_count; index++) {
        to->culprits[index].name = g_strdup(from->culprits[index].name);
        to->culprits[index].function = g_strdup(from->culprits[index].function);
    }
}

void findings_merge(struct findings *into, const struct findings *from, const char *name) {
    into->traces += from->traces;
    for (size_t rule = 0; rule < RULE_COUNT; rule++) {
        struct finding *worst = &into->by_rule[rule];
        const struct finding *other = &from->by_rule[rule];
        const uint32_t traces = worst->traces + other->traces;
        if (other->traces && (!worst->traces || other->severity > worst->severity)) {
            copy_finding(worst, other, name);
        }
        worst->traces = traces;
    }
}
