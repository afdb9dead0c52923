/* Which traces give which figures. One that only some give is withheld from their sum. */
#pragma once

#include "analyse/combine/remarks.h"
#include "analyse/summary.h"

enum covered_figure {
    COVERED_HEAP_SIZE,
    COVERED_LIVE_SIZE,
    COVERED_COLLECTED,
    COVERED_PROMOTED,
    COVERED_COPIED,
    COVERED_ALLOCATED_BYTES,
    COVERED_ALLOCATIONS,
    COVERED_SIZES,
    COVERED_SITE_BYTES,
    COVERED_SITE_BLOCKS,
    COVERED_LIVE_BYTES,
    COVERED_LIVE_BLOCKS,
    COVERED_SURVIVORS,
    COVERED_SHORT_LIVED,
    COVERED_CALLS,
    COVERED_COUNT,
};

/* All zero is the state before any trace. */
struct coverage {
    bool given[COVERED_COUNT]; /* by some trace */
    struct file_list lacking[COVERED_COUNT];
    struct file_list heirs; /* whose snapshots may hold what another trace's do */
};

/* The part must keep its path while the coverage lasts. */
void coverage_add(struct coverage *coverage, const struct summary *summary,
                  const struct trace_part *part);

bool coverage_is_whole(const struct coverage *coverage, enum covered_figure figure);

/* Says which figures are withheld, and because of which traces. */
void coverage_warn(const struct coverage *coverage, struct trace *trace);
