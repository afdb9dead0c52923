/* Percentiles of a stream of numbers, in bounded memory. */
#pragma once

#include "base/spool.h"

#include <glib.h>

enum { DISTRIBUTION_EXACT_LIMIT = 1 << 20 };

/* Buckets of nanoseconds that are the same for every trace, so that their counts add up: ten for
   each power of ten from 1 us to 100 s, and one for the rest. Each includes its upper bound. */
enum { FIXED_BUCKET_COUNT = 82 };
extern const uint64_t fixed_bucket_bounds[FIXED_BUCKET_COUNT];

/* How often each small value came. Values wait to be counted together, as counting each when it
   comes would mostly miss the cache. */
struct tally {
    size_t waiting_count;
    uint16_t waiting[4096];
    uint32_t counts[UINT16_MAX + 1];
};

/* All zero is empty. The count, total and extremes are always exact. */
struct distribution {
    uint64_t count;
    uint64_t total;
    uint64_t min;
    uint64_t max;
    /* Every value is in one of these two, until `bins` takes over. */
    struct spool listed; /* of uint64_t */
    struct tally *tally; /* NULL while a list takes less room */
    uint64_t *bins;      /* followed by the counts of the fixed buckets */
};

void distribution_add_any(struct distribution *distribution, uint64_t value);

static inline void distribution_add(struct distribution *distribution, uint64_t value) {
    /* A stream with many values has mostly small ones, which are no extremes. */
    struct tally *tally = distribution->tally;
    if (tally && value <= UINT16_MAX && value >= distribution->min && value <= distribution->max &&
        tally->waiting_count < G_N_ELEMENTS(tally->waiting) &&
        distribution->count < DISTRIBUTION_EXACT_LIMIT && distribution->total <= INT64_MAX) {
        distribution->count++;
        distribution->total += value;
        tally->waiting[tally->waiting_count++] = (uint16_t)value;
    } else {
        distribution_add_any(distribution, value);
    }
}

void distribution_merge(struct distribution *into, const struct distribution *from);
void distribution_clear(struct distribution *distribution);

/* Trades the values for bins of a fixed size, as happens by itself past the limit. Percentiles are
   then within 0.4%. */
void distribution_coarsen(struct distribution *distribution);

static inline bool distribution_is_exact(const struct distribution *distribution) {
    return !distribution->bins;
}

/* The smallest value that at least `per_mille` thousandths of the values do not exceed. There must
   be at least one value. */
uint64_t distribution_percentile(const struct distribution *distribution, unsigned per_mille);

/* How many values are in each fixed bucket, which is exact even past the limit. */
void distribution_count_buckets(const struct distribution *distribution,
                                uint64_t counts[FIXED_BUCKET_COUNT]);
