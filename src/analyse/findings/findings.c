#include "analyse/findings/rules.h"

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
    struct finding *finding = &findings->by_rule[RULE_LOST_EVENTS];
    finding->traces = find_lost_events(summary, finding);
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
