/* Why a trace's figures may not be those of the whole run. */
#pragma once

#include "analyse/summary.h"

enum topic {
    TOPIC_PHASES = 1, /* and pauses */
    TOPIC_COLLECTIONS = 2,
    TOPIC_MEMORY = 4, /* totals of what was allocated and live */
    TOPIC_SITES = 8,  /* how those are divided */
    TOPIC_CALLS = 16,
    TOPIC_COUNTERS = 32,
    TOPIC_GAUGES = 64,
    TOPIC_EVENTS = 128,
    TOPIC_DURATION = 256,
    TOPIC_ALL = 511,
};

/* A static clause such as "events were lost", or NULL if nothing casts doubt on any of the topics.
   Sampling is not among the reasons, since repeated runs measure its error. */
const char *doubt_of(const struct summary *summary, unsigned topics);
