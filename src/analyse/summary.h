/* Every figure of a report, gathered in one pass over a trace. */
#pragma once

#include "analyse/collections.h"
#include "analyse/counters.h"
#include "analyse/events.h"
#include "analyse/heap_view.h"
#include "analyse/pause_survivors.h"
#include "analyse/phases.h"
#include "analyse/recording.h"
#include "analyse/series.h"
#include "analyse/utilisation.h"

struct summary {
    const struct trace *trace;
    uint64_t duration_ns;
    struct pauses pauses;
    struct utilisation utilisation;
    struct phases phases;
    struct phases_left_out left_out;
    struct collections collections;
    struct name_table counters; /* of struct counter_row */
    struct events events;
    struct recording recording;
    struct heap heap;
    struct pause_survivors pause_survivors;
    struct series_set series;
    uint64_t sized_allocations; /* in all size buckets */
    struct usage allocated; /* by the sites, or else the collections and size buckets, if known */
    GPtrArray *labels;      /* of valid UTF-8: distinct, and sorted bytewise */

    struct matcher *matcher;
    GHashTable *label_set;
    bool phases_recorded; /* at present */
};

/* What is kept only on request. */
struct summary_wishes {
    int64_t moments[MOMENTS_WANTED]; /* whose rows are needed, or 0 */
    uint32_t series_points;          /* at most, for each counter */
};

/* The trace must outlive the summary, whose figures hold once it is finished. */
struct summary *summary_new(const struct trace *trace);
void summary_wish(struct summary *summary, const struct summary_wishes *wishes);
void summary_add(struct summary *summary, const struct record *batch, size_t count);
void summary_finish(struct summary *summary);
void summary_free(struct summary *summary);

/* The fraction of recorded time in which some thread was in a pause. Returns false if unknown. */
bool summary_collector_share(const struct summary *summary, double *share);

/* The sites whose objects survived one of the longest pauses, or NULL if none are known. */
struct breakdown *summary_pause_sites(const struct summary *summary, const struct pause *pause,
                                      uint32_t row_limit);

/* Whether there were too many pauses for exact percentiles and utilisation. */
bool summary_is_estimated(const struct summary *summary);
