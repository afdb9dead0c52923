/* A trace's snapshots and survivors, and the totals of its sites. It keeps the rows of the first,
   largest and last snapshots, of a midway one, and of two more on request. */
#pragma once

#include "analyse/heap_resident.h"
#include "analyse/weight.h"
#include "model/trace.h"

/* A moment is one of these, or the number of a snapshot, counted from 1. The peak is the largest
   that is known. The end is the profile's if it follows blocks, and otherwise the last snapshot. */
enum { MOMENT_PEAK = -1, MOMENT_END = -2 };

enum { MOMENTS_WANTED = 2 };

struct snapshot {
    uint64_t time_ns;
    const char *label; /* valid UTF-8, or NULL */
    struct usage live; /* its blocks may be FIGURE_UNKNOWN */
};

struct kept_snapshot {
    int64_t number;
    GArray *rows; /* of struct site_row, or NULL */
};

/* The next midway one takes over when the run has doubled in length, so the midway one is from a
   quarter to half of the way through. */
enum {
    KEPT_FIRST = MOMENTS_WANTED,
    KEPT_LARGEST,
    KEPT_LAST,
    KEPT_MIDWAY,
    KEPT_NEXT_MIDWAY,
    KEPT_COUNT
};

/* A figure that the trace cannot give is FIGURE_UNKNOWN. */
struct heap {
    const struct profile *profile;
    GArray *snapshots; /* of struct snapshot */
    struct heap_resident residents;
    struct usage allocated;
    uint64_t short_lived;
    uint64_t calls;
    uint64_t survived_bytes;
    uint64_t promoted_bytes;

    struct usage at_peak;
    struct usage at_end;
    uint64_t end_ns;
    struct kept_snapshot kept[KEPT_COUNT];
    GArray *survivors; /* of struct weight, by site */
    GStringChunk *labels;
};

void heap_init(struct heap *heap, const struct profile *profile);
void heap_clear(struct heap *heap);

/* Call it before any records are added. */
void heap_want(struct heap *heap, const int64_t moments[MOMENTS_WANTED]);

void heap_add_snapshot(struct heap *heap, const struct record *record);
void heap_add_survivors(struct heap *heap, const struct record *record);
void heap_finish(struct heap *heap, uint64_t end_ns);

/* Survivors are noted as promoted or not, with no way to say "unknown". If none was, and the
   collector has no generations, this makes the promoted bytes unknown. */
void heap_settle_promotion(struct heap *heap, bool has_generations);

/* Where a moment's figures are: in a snapshot, at the profile's own peak or end, or 0 for nowhere.
 */
int64_t heap_resolve(const struct heap *heap, int64_t moment);

/* The number of the snapshot that a moment stands for, or 0 if it is none. */
static inline int64_t heap_snapshot_at(const struct heap *heap, int64_t moment) {
    const int64_t resolved = heap_resolve(heap, moment);
    return MAX(resolved, 0);
}

/* The totals at a moment. Returns false if the trace has no such moment. */
bool heap_moment(const struct heap *heap, int64_t moment, struct snapshot *snapshot);

/* The rows of a snapshot, or NULL if they were not kept. */
const GArray *heap_rows(const struct heap *heap, int64_t number);
