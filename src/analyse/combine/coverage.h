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
    COVERED_CODE,
    COVERED_COUNT,
};

struct coverage {
    bool given[COVERED_COUNT]; /* by some trace */
    struct short_list lacking[COVERED_COUNT];
    struct short_list heirs; /* whose snapshots may hold what another trace's do */

    /* Whether a trace with no figures at all lacks them is known only from its relatives. */
    GArray *blanks;       /* of struct blank */
    GHashTable *profiled; /* the pids of the traces that give allocation sites */
    GHashTable *parents;  /* and of the processes that they were forked from */

    /* Where they are missing, these are only warned of. */
    struct short_list without_pauses;
    struct remarks kinds_off;
    GHashTable *counters; /* how many traces have each, by name */
};

void coverage_init(struct coverage *coverage);
void coverage_clear(struct coverage *coverage);

/* The part must keep its path while the coverage lasts. */
void coverage_add(struct coverage *coverage, const struct summary *summary,
                  const struct trace_part *part);

/* Call it after the last trace, and before the two below. */
void coverage_finish(struct coverage *coverage);

bool coverage_is_whole(const struct coverage *coverage, enum covered_figure figure);

/* Says which figures of a finished summary are withheld, and which cover only some traces. Returns
   whether there are any of the latter. */
bool coverage_warn(const struct coverage *coverage, const struct summary *summary,
                   struct trace *trace);
