/* Slots: what each recording thread owns. A new thread takes over the slot of one that has gone. */
#pragma once

#include "record/streams.h"

struct lane_streams {
    struct stream *usual;
    struct stream *guarded;   /* for when the usual one is busy; written only in sections */
    const uint64_t *stuck_at; /* the usual one's cursor when it was last found busy */
    unsigned detours;         /* since that cursor last moved */
};

struct slot {
    struct slot *older;
    struct lane_streams lanes[LANE_COUNT];
    struct stream *streams;
    unsigned stream_count;
    uint64_t thread;
    tmk_string name;
    uint64_t *cells;
    size_t live_cells;
    struct tree *tree;
};

/* Needs no section. */
struct slot *tmk_slots_newest(void);

uint64_t tmk_thread_identity(void);

/* These return the calling thread's, or NULL if memory has run out. The stream is not busy. */
struct slot *tmk_thread_slot(void);
struct stream *tmk_thread_stream(struct slot *slot, enum lane lane);

void tmk_threads_shut(void);
void tmk_threads_forked(void);
