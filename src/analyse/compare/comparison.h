/* The figures of old runs beside those of new ones, and what each difference amounts to. */
#pragma once

#include "analyse/compare/figures.h"

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

/* That every interval of one comparison holds. */
#define COMPARISON_CONFIDENCE 0.95

enum verdict {
    VERDICT_WORSE,
    VERDICT_BETTER,
    VERDICT_HIGHER, /* neither good nor bad in itself, or a count from one run a side */
    VERDICT_LOWER,
    VERDICT_UNKNOWN, /* a time or an estimate from one run a side */
    VERDICT_DOUBTFUL,
    VERDICT_NOISE,
    VERDICT_ONLY_OLD,
    VERDICT_ONLY_NEW,
    VERDICT_SMALL,
    VERDICT_SAME,
    VERDICT_COUNT,
};

struct change {
    enum section section;
    const char *name;  /* as JSON has it; a site's location */
    const char *label; /* for people */
    const struct site_line
        *site; /* the line that changed most; blank unless the section is by site */
    enum unit unit;
    enum verdict verdict;
    const char *doubt; /* or NULL */
    bool sampled;
    bool inexact;              /* within a small, known error */
    uint32_t runs[SIDE_COUNT]; /* that give the figure */
    long double values[SIDE_COUNT];
    double low; /* the interval of the new value less the old; NAN if there is none */
    double high;
};

struct comparison {
    const GPtrArray *runs; /* of struct figures, the old ones first */
    uint32_t run_counts[SIDE_COUNT];
    double threshold;
    uint32_t tested; /* the figures that share the chance of a false alarm */
    uint32_t verdict_counts[VERDICT_COUNT];
    GArray *changes[SECTION_COUNT]; /* of struct change: the real ones first, and then by size */
};

/* The runs must outlive it, and have their sites matched. A change of no more than `threshold`
 * times the old figure is small. */
struct comparison *comparison_new(const GPtrArray *runs, uint32_t old_count, double threshold);
void comparison_free(struct comparison *comparison);

/* The site whose live memory grew most, beyond noise as far as that is known, or NULL. */
const struct change *comparison_retainer(const struct comparison *comparison);

static inline bool comparison_knows_noise(const struct comparison *comparison) {
    return comparison->runs->len > SIDE_COUNT;
}

static inline const struct change *change_at(const GArray *changes, guint index) {
    return &g_array_index(changes, struct change, index);
}

static inline bool change_has_both(const struct change *change) {
    return change->runs[SIDE_OLD] && change->runs[SIDE_NEW];
}

static inline long double change_size(const struct change *change) {
    return change->values[SIDE_NEW] - change->values[SIDE_OLD];
}
