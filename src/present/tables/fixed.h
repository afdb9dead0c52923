/* The tables that every trace has. */
#pragma once

#include "present/tables/relation.h"

enum fixed_table {
    TABLE_TRACE,
    TABLE_WARNINGS,
    TABLE_THREADS,
    TABLE_PHASES,
    TABLE_PAUSES,
    TABLE_COLLECTIONS,
    TABLE_MARKS,
    TABLE_LABELS,
    TABLE_GAPS,
    TABLE_GAUGES,
    TABLE_COUNTERS,
    TABLE_COUNTER_SAMPLES,
    TABLE_HISTOGRAMS,
    TABLE_CLASSES,
    TABLE_ALLOC_BUCKETS,
    TABLE_CODE_OBJECTS,
    TABLE_SITES,
    TABLE_STACKS,
    TABLE_CALLS,
    TABLE_SNAPSHOTS,
    TABLE_SNAPSHOT_ROWS,
    TABLE_SURVIVORS,
    TABLE_EVENT_TYPES,
    FIXED_TABLE_COUNT,
};

/* Their `index` and `wanted` are not filled in. */
extern const struct relation fixed_tables[FIXED_TABLE_COUNT];
