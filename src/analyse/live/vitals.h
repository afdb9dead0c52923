/* How a running program is doing. Unlike a summary, it can be read after every refresh, and its
   memory does not grow with the length of the run. */
#pragma once

#include "analyse/breakdown.h"
#include "analyse/collections.h"
#include "analyse/live/paused_time.h"
#include "analyse/name_table.h"
#include "analyse/pauses.h"
#include "analyse/recording.h"

enum { VITAL_ROWS = 64 };

struct recent_pause {
    const char *name;
    uint64_t begin_ns;
    uint64_t duration_ns;
    uint32_t thread;
};

/* A total that grows. The rate is since the refresh before, or over the whole of an ended run. */
struct growth {
    uint64_t total; /* or FIGURE_UNKNOWN */
    double rate;    /* a second; below 0 if it is unknown */
    uint64_t earlier;
};

struct vital_counter {
    const char *name;
    struct growth growth;
};

struct vital_gauge {
    const char *name;
    enum field_type unit;
    union value last;
};

/* A figure that the trace cannot give is FIGURE_UNKNOWN, or for a share below 0. */
struct vitals {
    const struct trace *trace;
    uint64_t now_ns;
    struct pauses pauses;
    struct recent_pause recent[VITAL_ROWS]; /* a ring */
    uint64_t recent_count;                  /* that have gone into it */
    uint64_t pauses_left_out;               /* for lack of an end */
    uint32_t open_pauses;
    uint64_t open_since_ns;
    double share; /* of the collector, in the recorded time */
    double recent_share;
    uint64_t recent_ns; /* what that covers */
    struct collections collections;
    struct recording recording;
    struct name_table counters; /* of struct vital_counter */
    struct name_table gauges;   /* of struct vital_gauge */
    struct growth allocated;
    struct usage live;
    uint64_t snapshot_ns;               /* when `live` was taken, unless it is current */
    struct breakdown *live_sites;       /* or NULL */
    struct breakdown *allocating_sites; /* or NULL */

    struct matcher *matcher;
    struct paused_time paused;
    bool phases_recorded;
    uint64_t phases_changed_ns;
    uint64_t recorded_ns; /* before that */
    GArray *snapshot_rows;
};

/* The trace must outlive them. */
struct vitals *vitals_new(const struct trace *trace);
void vitals_free(struct vitals *vitals);
void vitals_add(struct vitals *vitals, const struct record *batch, size_t count);

/* Works out the figures, after the last batch of a refresh. */
void vitals_update(struct vitals *vitals, bool ended);
