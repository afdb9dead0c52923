/* Polls, barrier hits and flips. Only its end says whether a poll was a pause, and any of them may
   lack an end. So the events are gone through twice: the first time notes, in one bit for each
   beginning, which are to be shown. Each arena stands in for a thread. */
#pragma once

#include "read/mps/event.h"
#include "read/mps/output.h"

enum mps_span { MPS_POLL, MPS_ACCESS, MPS_FLIP, MPS_SPAN_COUNT };

struct mps_pauses {
    GHashTable *arenas;
    GArray *shown; /* of bytes of bits */
    uint64_t beginnings;
    struct mps_output *output; /* NULL the first time */
    const struct record_type *types[MPS_SPAN_COUNT];
    uint64_t barrier_hits;
    uint64_t flips_outside_polls;
    uint64_t living_arenas;
};

void mps_pauses_init(struct mps_pauses *pauses);
void mps_pauses_clear(struct mps_pauses *pauses);

/* Starts the second time through. */
void mps_pauses_replay(struct mps_pauses *pauses, struct mps_output *output);
void mps_pauses_add(struct mps_pauses *pauses, const struct mps_event *event);

/* Says that events may be missing here. */
void mps_pauses_interrupt(struct mps_pauses *pauses);

/* An arena that the first time through did not meet gets thread 0. */
uint32_t mps_pauses_thread(const struct mps_pauses *pauses, uint64_t arena);
