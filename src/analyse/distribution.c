#include "analyse/distribution.h"

#include "model/figure.h"

/* Each power of two is split into 128 bins, so the middle of one is within 1/256 of its values. */
enum { BIN_BITS = 7, BINS_PER_OCTAVE = 1 << BIN_BITS, BIN_COUNT = (65 - BIN_BITS) << BIN_BITS };
enum { DIGIT_BITS = 11, READ_STEP = 4096 };
enum { TALLY_FROM = SPOOL_MEMORY_LIMIT / sizeof(uint64_t) };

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

static void count_in_bins(uint64_t *bins, uint64_t value, uint64_t times) {
    bins[bin_of(value)] += times;
    bins[BIN_COUNT + fixed_bucket_of(value)] += times;
}

typedef void value_visitor(void *context, uint64_t value, uint64_t times);

static inline void visit_listed(const struct spool *listed, value_visitor *visit, void *context) {
    uint64_t values[READ_STEP];
    for (uint64_t offset = 0; offset < listed->size; offset += sizeof values) {
        const size_t size = MIN(listed->size - offset, sizeof values);
        spool_read(listed, offset, values, size);
        for (size_t index = 0; index < size / sizeof *values; index++) {
            visit(context, values[index], 1);
        }
    }
}

static uint32_t *counts_of(struct tally *tally) {
    for (size_t index = 0; index < tally->waiting_count; index++) {
        tally->counts[tally->waiting[index]]++;
    }
    tally->waiting_count = 0;
    return tally->counts;
}

static void visit_all(const struct distribution *distribution, value_visitor *visit,
                      void *context) {
    visit_listed(&distribution->listed, visit, context);
    const uint32_t *counts = distribution->tally ? counts_of(distribution->tally) : NULL;
    for (uint64_t value = 0; counts && value <= UINT16_MAX; value++) {
        if (counts[value]) {
            visit(context, value, counts[value]);
        }
    }
}

static void store(void *context, uint64_t value, uint64_t times) {
    struct distribution *distribution = context;
    if (distribution->tally && value <= UINT16_MAX) {
        counts_of(distribution->tally)[value] += (uint32_t)times;
    } else if (distribution->bins) {
        count_in_bins(distribution->bins, value, times);
    } else {
        while (times--) {
            spool_append(&distribution->listed, &value, sizeof value);
        }
    }
}

/* Moves the values into a new tally or new bins. */
static void store_anew(struct distribution *distribution, struct tally *tally, uint64_t *bins) {
    struct distribution old = *distribution;
    distribution->listed = (struct spool){0};
    distribution->tally = tally;
    distribution->bins = bins;
    visit_all(&old, store, distribution);
    distribution_clear(&old);
}

void distribution_coarsen(struct distribution *distribution) {
    if (!distribution->bins) {
        store_anew(distribution, NULL, g_new0(uint64_t, BIN_COUNT + FIXED_BUCKET_COUNT));
    }
}

/* Counts values in, and changes the form of storage to suit, before they are stored. */
static inline void add_totals(struct distribution *into, uint64_t count, uint64_t total,
                              uint64_t min, uint64_t max) {
    into->min = into->count ? MIN(into->min, min) : min;
    into->max = MAX(into->max, max);
    into->total = saturating_add(into->total, total);
    into->count += count;
    if (into->count > DISTRIBUTION_EXACT_LIMIT) {
        distribution_coarsen(into);
    } else if (into->count > TALLY_FROM && !into->tally && !into->bins) {
        store_anew(into, g_new0(struct tally, 1), NULL);
    }
}

void distribution_add_any(struct distribution *distribution, uint64_t value) {
    add_totals(distribution, 1, value, value, value);
    store(distribution, value, 1);
}

void distribution_merge(struct distribution *into, const struct distribution *from) {
    if (!from->count) {
        return;
    }
    add_totals(into, from->count, from->total, from->min, from->max);
    if (!from->bins) {
        visit_all(from, store, into);
        return;
    }
    distribution_coarsen(into);
    for (size_t bin = 0; bin < BIN_COUNT + FIXED_BUCKET_COUNT; bin++) {
        into->bins[bin] += from->bins[bin];
    }
}

void distribution_clear(struct distribution *distribution) {
    spool_clear(&distribution->listed);
    g_free(distribution->tally);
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

/* One pass of a radix selection: of the values that begin as `found` does, the next digits. */
struct digit_counts {
    uint64_t found;
    unsigned shift;
    unsigned bits;
    uint64_t counts[1 << DIGIT_BITS];
};

static inline void count_digit(void *context, uint64_t value, uint64_t times) {
    struct digit_counts *digits = context;
    const uint64_t digit = (value ^ digits->found) >> digits->shift;
    if (digit >> digits->bits == 0) {
        digits->counts[digit] += times;
    }
}

/* A few linear passes, and none of a sort's extra memory. */
static uint64_t select_rank(const struct distribution *distribution, uint64_t rank) {
    const uint32_t *counts = distribution->tally ? counts_of(distribution->tally) : NULL;
    for (uint64_t value = 0; counts && value <= UINT16_MAX; value++) {
        if (rank <= counts[value]) {
            return value;
        }
        rank -= counts[value];
    }
    uint64_t found = 0;
    for (unsigned unknown = bit_length(distribution->max); unknown > 0;) {
        unsigned bits = MIN(unknown, (unsigned)DIGIT_BITS);
        unknown -= bits;
        struct digit_counts digits = {.found = found, .shift = unknown, .bits = bits};
        visit_listed(&distribution->listed, count_digit, &digits);
        found |= (uint64_t)find_rank(digits.counts, &rank) << unknown;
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

static void count_in_bucket(void *counts, uint64_t value, uint64_t times) {
    ((uint64_t *)counts)[fixed_bucket_of(value)] += times;
}

void distribution_count_buckets(const struct distribution *distribution,
                                uint64_t counts[FIXED_BUCKET_COUNT]) {
    for (size_t bucket = 0; bucket < FIXED_BUCKET_COUNT; bucket++) {
        counts[bucket] = distribution->bins ? distribution->bins[BIN_COUNT + bucket] : 0;
    }
    visit_all(distribution, count_in_bucket, counts);
}
