/* Adds together what traces state outright: threads, types, counters, size buckets and losses. */
#pragma once

#include "model/trace.h"

struct fact_sum {
    struct trace *trace;
    GHashTable *types;    /* by kind, name and style */
    GHashTable *counters; /* by name, form and bins */
    GArray *counter_list; /* of struct counter */
    bool buckets_differ;  /* in what they count */
};

/* `trace` is new. */
void fact_sum_init(struct fact_sum *sum, struct trace *trace);
void fact_sum_clear(struct fact_sum *sum);

/* Call it before the trace's part is added. */
void fact_sum_add(struct fact_sum *sum, const struct trace *from);

/* Gives the trace its counters, which it lacks until now. */
void fact_sum_finish(struct fact_sum *sum);
