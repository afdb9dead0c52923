/* What the parts of the eventlog reader share.

   The file is in no order, so it is read more than once. A survey, in file order, checks it, takes
   its totals and notes where each capability's events are. Streams then read those stretches again
   for what they want, each in time order, and the reader merges the streams. */
#pragma once

#include "read/ghc/census.h"
#include "read/ghc/eventlog/cursor.h"
#include "read/ghc/eventlog/waits.h"
#include "read/open.h"

enum { NO_CAPABILITY = 0xffff, SPARK_FIGURE_COUNT = 6 };

struct running_total {
    bool seen;
    uint64_t first;
    uint64_t last;
};

/* Its index is that of its thread in the trace. */
struct capability {
    GArray *extents; /* of struct extent */
    bool damaged;    /* since its last extent */
    struct running_total allocated_bytes;
    struct running_total sparks[SPARK_FIGURE_COUNT];
};

struct eventlog {
    struct trace *trace;
    struct input *input;
    struct read_options options;
    struct shape shapes[EVENT_ID_COUNT];
    uint64_t counts[EVENT_ID_COUNT];
    GArray *capabilities; /* of struct capability */
    GArray
        *profile_extents; /* of struct extent: those with censuses or definitions, in file order */

    uint64_t origin_ns; /* the file's time of the trace's start, which is 0 unless it is forked */
    struct ghc_sites *sites;
    struct census census;
    struct waits waits;
    GHashTable *types; /* of struct record_type: see types.c */
};

/* A child's totals go on from its parent's, and nothing says where that left them. */
static inline uint64_t inherited_part(const struct eventlog *log, struct running_total total) {
    return log->trace->forked ? total.first : 0;
}

static inline struct capability *capability_at(const struct eventlog *log, uint32_t index) {
    return &g_array_index(log->capabilities, struct capability, index);
}
