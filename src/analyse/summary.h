/* Every figure of a report, gathered in one pass over a trace. */
#pragma once

#include "analyse/collections.h"
#include "analyse/counters.h"
#include "analyse/events.h"
#include "analyse/pauses.h"
#include "analyse/phases.h"
#include "analyse/recording.h"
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
    uint64_t allocations; /* in all size buckets */
    GPtrArray *labels;    /* of valid UTF-8: distinct, and sorted bytewise */

    struct matcher *matcher;
    GHashTable *label_set;
    bool phases_recorded; /* at present */
};

/* The trace must outlive the summary, whose figures hold once it is finished. */
struct summary *summary_new(const struct trace *trace);
void summary_add(struct summary *summary, const struct record *batch, size_t count);
void summary_finish(struct summary *summary);
void summary_free(struct summary *summary);

/* The fraction of recorded time in which some thread was in a pause. Returns false if unknown. */
bool summary_collector_share(const struct summary *summary, double *share);

/* Whether there were too many pauses for exact percentiles and utilisation. */
bool summary_is_estimated(const struct summary *summary);
