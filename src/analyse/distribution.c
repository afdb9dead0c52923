#include "analyse/distribution.h"

#include "model/figure.h"

/* Each power of two is split into 128 bins, so the middle of one is within 1/256 of its values. */
enum { BIN_BITS = 7, BINS_PER_OCTAVE = 1 << BIN_BITS, BIN_COUNT = (65 - BIN_BITS) << BIN_BITS };
enum { DIGIT_BITS = 11 };

#define DECADE(hundredth)                                                                          \
    UINT64_C(100) * (hundredth), UINT64_C(125) * (hundredth), UINT64_C(150) * (hundredth),         \
        UINT64_C(200) * (hundredth), UINT64_C(250) * (hundredth), UINT64_C(300) * (hundredth),     \
        UINT64_C(400) * (hundredth), UINT64_C(500) * (hundredth), UINT64_C(600) * (hundredth),     \
        UINT64_C(800) * (hundredth)

const uint64_t fixed_bucket_bounds[FIXED_BUCKET_COUNT] = {
    DECADE(10),      DECADE(100),      DECADE(1000),      DECADE(10000),          DECADE(100000),
    DECADE(1000000), DECADE(10000000), DECADE(100000000), UINT64_C(100000000000), UINT64_MAX,
};

static size_t fixed_bucket_of(uint64_t value) {
    size_t first = 0;
    for (size_t length = FIXED_BUCKET_COUNT; length > 1; length -= length / 2) {
        first += fixed_bucket_bounds[first + length / 2 - 1] < value ? length / 2 : 0;
    }
    return first;
}

static unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static size_t bin_of(uint64_t value) {
    unsigned shift = bit_length(value >> (BIN_BITS + 1));
    return ((size_t)shift << BIN_BITS) + (size_t)(value >> shift);
}

static uint64_t bin_middle(size_t bin) {
    size_t shift = bin < BINS_PER_OCTAVE ? 0 : (bin >> BIN_BITS) - 1;
    return ((uint64_t)(bin - (shift << BIN_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

static void count_in_bins(uint64_t *bins, uint64_t value) {
    bins[bin_of(value)]++;
    bins[BIN_COUNT + fixed_bucket_of(value)]++;
}

void distribution_coarsen(struct distribution *distribution) {
    if (distribution->bins) {
        return;
    }
    distribution->bins = g_new0(uint64_t, BIN_COUNT + FIXED_BUCKET_COUNT);
    for (size_t index = 0; index < distribution->count; index++) {
        count_in_bins(distribution->bins, distribution->values[index]);
    }
    g_free(distribution->values);
    distribution->values = NULL;
    distribution->capacity = 0;
}

static void add_totals(struct distribution *into, const struct distribution *from) {
    into->min = into->count ? MIN(into->min, from->min) : from->min;
    into->max = MAX(into->max, from->max);
    into->total = saturating_add(into->total, from->total);
    into->count += from->count;
}

void distribution_add(struct distribution *distribution, uint64_t value) {
    if (distribution->count == DISTRIBUTION_EXACT_LIMIT) {
        distribution_coarsen(distribution);
    }
    if (distribution->bins) {
        count_in_bins(distribution->bins, value);
    } else {
        if (distribution->count == distribution->capacity) {
            distribution->capacity = MAX(2 * distribution->capacity, 8);
            distribution->values = g_renew(uint64_t, distribution->values, distribution->capacity);
        }
        distribution->values[distribution->count] = value;
    }
    add_totals(distribution,
               &(struct distribution){.count = 1, .total = value, .min = value, .max = value});
}

void distribution_merge(struct distribution *into, const struct distribution *from) {
    if (!from->bins) {
        for (size_t index = 0; index < from->count; index++) {
            distribution_add(into, from->values[index]);
        }
    } else if (from->count) {
        distribution_coarsen(into);
        for (size_t bin = 0; bin < BIN_COUNT + FIXED_BUCKET_COUNT; bin++) {
            into->bins[bin] += from->bins[bin];
        }
        add_totals(into, from);
    }
}

void distribution_clear(struct distribution *distribution) {
    g_free(distribution->values);
    g_free(distribution->bins);
    *distribution = (struct distribution){0};
}

/* Finds the bin that holds the value of this rank, from 1, and makes the rank relative to it. */
static size_t find_rank(const uint64_t *bins, uint64_t *rank) {
    size_t bin = 0;
    while (*rank > bins[bin]) {
        *rank -= bins[bin++];
    }
    return bin;
}

/* Radix selection: a few linear passes, and none of a sort's extra memory. */
static uint64_t select_rank(const struct distribution *distribution, uint64_t rank) {
    uint64_t found = 0;
    for (unsigned unknown = bit_length(distribution->max); unknown > 0;) {
        unsigned bits = MIN(unknown, (unsigned)DIGIT_BITS);
        unknown -= bits;
        uint64_t digits[1 << DIGIT_BITS] = {0};
        for (size_t index = 0; index < distribution->count; index++) {
            uint64_t digit = (distribution->values[index] ^ found) >> unknown;
            if (digit >> bits == 0) {
                digits[digit]++;
            }
        }
        found |= (uint64_t)find_rank(digits, &rank) << unknown;
    }
    return found;
}

uint64_t distribution_percentile(const struct distribution *distribution, unsigned per_mille) {
    uint64_t rank = MAX((distribution->count * per_mille + 999) / 1000, 1);
    if (!distribution->bins) {
        return select_rank(distribution, rank);
    }
    uint64_t middle = bin_middle(find_rank(distribution->bins, &rank));
    return CLAMP(middle, distribution->min, distribution->max);
}

void distribution_count_buckets(const struct distribution *distribution,
                                uint64_t counts[FIXED_BUCKET_COUNT]) {
    for (size_t bucket = 0; bucket < FIXED_BUCKET_COUNT; bucket++) {
        counts[bucket] = distribution->bins ? distribution->bins[BIN_COUNT + bucket] : 0;
    }
    for (size_t index = 0; !distribution->bins && index < distribution->count; index++) {
        counts[fixed_bucket_of(distribution->values[index])]++;
    }
}
