/* What is wrong with a run, as figures. docs/findings.md gives the rules and their thresholds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct summary;

/* In the order shown: what spoils the other figures, then causes, and then symptoms. */
enum rule {
    RULE_LOST_EVENTS,
    RULE_GROWING_HEAP,
    RULE_EXPLICIT_COLLECTIONS,
    RULE_SLOW_STOPPING,
    RULE_SMALL_HEAP,
    RULE_HIGH_SURVIVAL,
    RULE_CHURN,
    RULE_DOMINANT_PHASE,
    RULE_COUNT,
};

enum { CULPRIT_LIMIT = 3 };

/* A site, a type or a phase, and its part of some whole. */
struct culprit {
    char *name;
    char *function; /* or NULL */
    uint64_t amount;
};

/* Some collections, and the pauses that they made. */
struct cost {
    uint64_t count;
    uint64_t pause_ns;
    uint64_t all_pauses_ns;
    double collector_share; /* of all pauses */
};

struct loss_figures {
    uint64_t events; /* FIGURE_UNKNOWN if they were not counted */
    uint64_t gaps;
    uint64_t cut_phases;
    bool wrapped;
    /* What the trace has that a loss can spoil. */
    bool pauses, phases, collections, gauges, event_counts, snapshots;
};

struct growth_figures {
    uint64_t from_ns, from_bytes;
    uint64_t to_ns, to_bytes;
    uint64_t samples;
    uint64_t level_ns;                    /* near the end, if it is long enough to notice; or 0 */
    bool of_snapshots;                    /* or else of full collections */
    bool may_be_minor;                    /* the collections give neither generations nor pauses */
    bool of_size;                         /* the heap's, since the live bytes are unknown */
    uint64_t since_snapshot, at_snapshot; /* between which the culprits grew, or 0 */
    uint64_t unfreed_bytes;               /* at the end, if there is no collector; or 0 */
    uint64_t allocated_bytes;             /* if much of it is still alive; or 0 */
};

struct stopping_figures {
    uint64_t count, total_ns, max_ns, mean_pause_ns;
};

struct room_figures {
    uint64_t mean_allocated_bytes;
    uint64_t mean_held_bytes;
    bool held_is_live; /* or else it is the heap's size */
    bool unexplained;  /* the collections may have been explicit */
};

struct survival_figures {
    uint64_t allocated_bytes, survived_bytes;
    bool promoted;           /* or else they were copied */
    uint64_t max_live_bytes; /* or FIGURE_UNKNOWN */
    bool known_to_die;       /* the heap never had room for most of the survivors */
    bool heap_grows;
};

/* Either blocks that were freed at once, or bytes that a collector had to clear away. */
struct churn_figures {
    bool collected;
    uint64_t short_lived, allocations, duration_ns;
    uint64_t allocated_bytes, max_held_bytes;
    bool held_is_live;
};

/* The phase is the only culprit. */
struct phase_figures {
    uint64_t count, shortest_ns, longest_ns, median_ns;
    uint64_t longest_begin_ns;
};

/* It owns its strings, and so outlives its summary. */
struct finding {
    uint32_t traces; /* that have it. If 0, the rest means nothing. */
    char *trace;     /* among several, the one that these figures are from; else NULL */
    double severity; /* compares findings of one rule */
    bool sampled;    /* figures by site are estimates */
    bool partial;    /* the records cover only part of the run */
    struct cost cost;
    struct culprit culprits[CULPRIT_LIMIT];
    uint32_t culprit_count;
    uint64_t culprits_whole;
    bool has_stacks; /* the culprits are sites, whose callers are known */
    union {
        struct loss_figures loss;
        struct growth_figures growth;
        struct stopping_figures stopping;
        struct room_figures room;
        struct survival_figures survival;
        struct churn_figures churn;
        struct phase_figures phase;
    };
};

/* All zero is empty. */
struct findings {
    struct finding by_rule[RULE_COUNT];
    uint32_t traces; /* that were judged */
};

/* Judges the summary of one trace, all of whose figures are final. `findings` is its member. */
void findings_find(struct findings *findings, const struct summary *summary);

/* Sums of unlike runs would mislead a rule, so each trace is judged alone. This counts the traces
   that have each finding, and keeps the figures of the worst. `name` is that of `from`'s trace. */
void findings_merge(struct findings *into, const struct findings *from, const char *name);

void findings_clear(struct findings *findings);
