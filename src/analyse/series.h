/* Counters over time, from their samples. A long series is thinned evenly, and each point that
   stays is exact. */
#pragma once

#include "model/trace.h"

struct series_point {
    uint64_t time_ns;
    uint64_t total;
};

struct series {
    const struct record_type *type;
    GArray *points;   /* of struct series_point */
    uint64_t samples; /* before thinning */
    uint64_t stride;
    uint64_t *bins; /* the latest of those that make the total */
};

struct series_set {
    GPtrArray *by_type; /* of struct series, or NULL */
    uint32_t point_limit;
};

/* It keeps nothing while the limit is 0. */
void series_set_init(struct series_set *set);
void series_set_clear(struct series_set *set);

/* Returns how much the sample adds to its counter's total. */
uint64_t series_set_add(struct series_set *set, const struct record *record);

/* Ends each series with its counter's final total, if the trace is complete. */
void series_set_finish(struct series_set *set, const struct trace *trace, uint64_t end_ns);
