/* Percentiles of a stream of numbers, in bounded memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DISTRIBUTION_EXACT_LIMIT = 1 << 20 };

/* Buckets of nanoseconds that are the same for every trace, so that their counts add up: ten for
   each power of ten from 1 us to 100 s, and one for the rest. Each includes its upper bound. */
enum { FIXED_BUCKET_COUNT = 82 };
extern const uint64_t fixed_bucket_bounds[FIXED_BUCKET_COUNT];

/* All zero is empty. The count, total and extremes are always exact. */
struct distribution {
    uint64_t count;
    uint64_t total;
    uint64_t min;
    uint64_t max;
    uint64_t *values; /* every one, until `bins` takes over */
    size_t capacity;
    uint64_t *bins; /* followed by the counts of the fixed buckets */
};

void distribution_add(struct distribution *distribution, uint64_t value);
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
