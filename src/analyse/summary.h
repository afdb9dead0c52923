/* Every figure of a report, gathered in one pass over a trace. */
#pragma once

#include "analyse/collections.h"
#include "analyse/counters.h"
#include "analyse/events.h"
#include "analyse/findings/findings.h"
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
    uint32_t worst_parts[WINDOW_COUNT]; /* if the trace has parts, the one with each window */
    struct phases phases;
    struct phases_left_out left_out;
    struct collections collections;
    struct name_table counters; /* of struct counter_row */
    struct events events;
    struct recording recording;
    struct heap heap;
    struct pause_survivors pause_survivors;
    struct series_set series;
    struct findings findings;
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

    /* If set, sees each batch before the summary does. Only for a single file. */
    void (*watch)(void *context, struct summary *summary, const struct record *batch, size_t count);
    void *context;
};

/* The trace must outlive the summary, whose figures hold once it is finished. */
struct summary *summary_new(const struct trace *trace);
void summary_wish(struct summary *summary, const struct summary_wishes *wishes);
void summary_add(struct summary *summary, const struct record *batch, size_t count);
void summary_finish(struct summary *summary);
void summary_free(struct summary *summary);

/* A view of an unfinished summary, with its duration and its totals of allocated and live memory
   filled in. It owns nothing, and lasts until more records are added. */
struct summary summary_so_far(const struct summary *summary);

/* Whether a pause would have been recorded, had there been one. */
bool summary_times_pauses(const struct summary *summary);

/* Whether what is live at the end is known: blocks were followed, or the last snapshot is of the
   last collection. */
bool summary_knows_end(const struct summary *summary);

/* The fraction of recorded time in which some thread was in a pause. Returns false if unknown. */
bool summary_collector_share(const struct summary *summary, double *share);

/* Which of several traces had the worst window of a width. NULL if there is only one. */
static inline const char *summary_file_of_window(const struct summary *summary, size_t window) {
    const struct trace *trace = summary->trace;
    return trace->parts ? trace_part(trace, summary->worst_parts[window])->path : NULL;
}

/* The sites whose objects survived one of the longest pauses, or NULL if none are known. */
struct breakdown *summary_pause_sites(const struct summary *summary, const struct pause *pause,
                                      uint32_t row_limit);

/* Whether there were too many pauses for exact percentiles and utilisation. */
bool summary_is_estimated(const struct summary *summary);
