/* What happened when: a fold over a trace that keeps enough to draw it, in bounded memory. */
#pragma once

#include "analyse/summary.h"
#include "analyse/timeline/pause_details.h"
#include "analyse/timeline/tracks.h"

enum { SURVIVOR_PAUSES = 1000 };

struct timeline_fold {
    struct phases phases; /* for its nodes alone */
    struct pause_details pauses;
    struct tracks tracks;
    struct series_set counters;

    /* Phases outside pauses, with a lane for each thread and node. A grain's time is the span's
       end, its figure the length, and its tag the node. */
    struct sieve spans;
    GArray *span_threads; /* of uint32_t, by lane */

    /* These have one lane each. */
    struct sieve collections; /* owning a struct collection_detail */
    struct sieve marks;       /* owning a string */
    struct sieve snapshots;   /* owning the rows; a figure is the snapshot's number */

    const struct trace *trace;
    struct matcher *matcher;
    GHashTable *lane_numbers;
    uint64_t collection_count;
    uint64_t snapshot_count;
};

/* Also has the summary keep more than a report needs, so neither may have had a record yet. */
struct timeline_fold *timeline_fold_new(struct summary *summary);
void timeline_fold_add(struct timeline_fold *timeline, const struct record *batch, size_t count);
void timeline_fold_finish(struct timeline_fold *timeline, uint64_t end_ns);
void timeline_fold_free(struct timeline_fold *timeline);
