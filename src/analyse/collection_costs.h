/* What collections of each sort cost, and what the full ones found alive. A pause belongs to the
   last collection that was recorded during it, or else to the next one. */
#pragma once

#include "model/trace.h"

enum { LIVE_SAMPLE_LIMIT = 128 };

enum collection_sort {
    SORT_EXPLICIT, /* the program asked for it */
    SORT_YOUNG,    /* of generation 0, and not explicit */
    SORT_CRAMPED,  /* full, not explicit, and made after little allocation for the heap's size */
    SORT_COUNT,
};

struct collection_cost {
    uint64_t count;
    uint64_t pause_ns; /* with threads added up */
    uint64_t allocated_bytes;
    uint64_t kept_bytes; /* young: promoted, or else copied. Cramped: live, or else the heap's. */
    bool second_best;    /* some of those are the latter */
    bool unexplained;    /* cramped: some gave no reason, and so may have been explicit */
};

struct live_sample {
    uint64_t time_ns;
    uint64_t progress; /* bytes allocated so far, or another measure that never falls */
    uint64_t bytes;
};

/* All zero is the state at the start. "Full" means of the oldest generation so far. */
struct collection_costs {
    struct collection_cost by_sort[SORT_COUNT];
    uint64_t oldest_generation; /* FIGURE_UNKNOWN is older than any */
    uint64_t live_count;        /* full collections that gave their live bytes */
    /* Each is the least of `1 << thinning` in a row, and the last may be of fewer. */
    struct live_sample live[LIVE_SAMPLE_LIMIT];
    uint32_t thinning;
    bool live_is_size;         /* the heap's size stands in for the live bytes */
    struct live_sample latest; /* of any collection that gave its live bytes */

    uint64_t allocated_bytes;
    uint64_t allocated_at_full;
    bool follows_full;      /* every allocation since the last full collection is counted */
    bool is_of[SORT_COUNT]; /* the last collection */
    uint64_t last_ns;
    uint64_t unclaimed_ns;
};

void collection_costs_add(struct collection_costs *costs, const struct record *record);

/* Takes each outermost pause, once it has ended. */
void collection_costs_add_pause(struct collection_costs *costs, uint64_t begin_ns, uint64_t end_ns);

/* Says that records may be missing here. */
void collection_costs_interrupt(struct collection_costs *costs);

/* How many of `live` are in use. */
static inline uint32_t live_samples_kept(const struct collection_costs *costs) {
    return costs->live_count ? (uint32_t)((costs->live_count - 1) >> costs->thinning) + 1 : 0;
}
