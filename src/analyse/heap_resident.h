/* Resident memory beside snapshots. A thread sets a gauge of bytes named `resident`, then other
   gauges of bytes, which are its parts, and then takes the snapshot. */
#pragma once

#include "model/trace.h"

/* Any further parts count as the rest. */
enum { RESIDENT_PART_LIMIT = 6 };

/* A figure that was not set for the snapshot is FIGURE_UNKNOWN. */
struct resident {
    uint64_t bytes;
    uint64_t parts[RESIDENT_PART_LIMIT];
};

struct heap_resident {
    GArray *by_snapshot; /* of struct resident; it ends with the last that is known */
    int64_t largest;     /* the number of the last snapshot with the most, or 0 */
    const struct record_type *parts[RESIDENT_PART_LIMIT];
    uint32_t part_count;

    struct resident pending;
    uint32_t pending_thread;
};

void heap_resident_init(struct heap_resident *residents);
void heap_resident_clear(struct heap_resident *residents);
void heap_resident_add_gauge(struct heap_resident *residents, const struct record *record);
void heap_resident_add_snapshot(struct heap_resident *residents, const struct record *record,
                                int64_t number);

/* A quick test that spares most gauges a call. */
static inline bool heap_resident_may_want(const struct heap_resident *residents,
                                          const struct record *gauge) {
    return residents->pending.bytes != FIGURE_UNKNOWN || gauge->type->name[0] == 'r';
}

/* NULL if that snapshot has none. */
const struct resident *heap_resident_at(const struct heap_resident *residents, int64_t number);

/* What is in none of the known parts. It is negative if they add up to more than the whole. */
int64_t resident_rest(const struct resident *resident);
