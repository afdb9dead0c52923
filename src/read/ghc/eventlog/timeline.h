/* Makes the records that stand for events in the model's terms. It holds what capabilities share,
   so it must be called in time order. */
#pragma once

#include "model/trace.h"
#include "read/ghc/eventlog/batch.h"
#include "read/ghc/eventlog/cursor.h"

/* Any may be FIGURE_UNKNOWN. */
struct collection_figures {
    uint64_t generation;
    uint64_t copied;
    uint64_t slop;
    uint64_t fragmentation;
    uint64_t heap;
    uint64_t live;
    uint64_t blocks;
};

struct timeline *timeline_new(struct trace *trace);
void timeline_free(struct timeline *timeline);

/* `role` begins or ends it. Pauses of unknown generation are merged where they overlap. */
void timeline_pause(struct timeline *timeline, struct batch *batch, uint32_t thread, enum role role,
                    uint64_t generation);

/* The wait of a collection's leader for the other capabilities to stop. */
void timeline_wait(struct timeline *timeline, struct batch *batch, uint32_t thread, enum role role);

/* One capability's running total went from `before` to `after`. */
void timeline_allocate(struct timeline *timeline, uint64_t before, uint64_t after);

void timeline_collect(struct timeline *timeline, struct batch *batch, uint32_t thread,
                      const struct collection_figures *figures);
void timeline_gap(struct timeline *timeline, struct batch *batch, uint32_t thread);

/* Takes an event of TOPIC_STEP. */
void timeline_step(struct timeline *timeline, struct batch *batch, uint32_t thread,
                   const struct event *event);
