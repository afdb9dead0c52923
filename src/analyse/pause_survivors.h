/* Ties survivors to the longest pauses. A pause gets those that any thread records during it. If
   no collection is recorded during it, it also gets those that follow soon after, up to the next
   collection or pause. */
#pragma once

#include "analyse/pauses.h"

struct pause_survivors {
    /* Of struct long_pause. Inner pauses count if the outer one is left out, so have a list too. */
    GArray *longest[2];
    uint32_t pause_limit; /* of each list; it may be raised before any record is added */
    uint64_t long_ns;     /* no shorter outermost pause can join its list */
    uint64_t kept_rows;
    uint64_t taking_era; /* the latest in which a listed pause takes survivors */
    GQueue recent; /* of struct noted_rows: those that an open pause may claim, oldest first */
    uint64_t recent_rows;
    uint64_t recent_from_ns; /* earlier ones were dropped */
    uint64_t open_pauses;
    uint64_t collection_ns; /* just after the latest */
    uint64_t era;           /* changes with each collection, and each beginning of a pause */
};

/* Whether a record at this time, which is after the pause, is soon enough to belong to it. */
bool follows_pause_soon(uint64_t begin_ns, uint64_t duration_ns, uint64_t time_ns);

void pause_survivors_init(struct pause_survivors *ties);
void pause_survivors_clear(struct pause_survivors *ties);

static inline void pause_survivors_begin(struct pause_survivors *ties) {
    ties->open_pauses++;
    ties->era++;
}

void pause_survivors_end_any(struct pause_survivors *ties, const struct span *pause, bool counts);

static inline void pause_survivors_end(struct pause_survivors *ties, const struct span *pause,
                                       bool counts) {
    const bool is_short = !pause->pause_depth && pause->end_ns - pause->begin_ns < ties->long_ns;
    if (G_LIKELY(is_short && !ties->recent.length)) {
        ties->open_pauses--;
    } else {
        pause_survivors_end_any(ties, pause, counts);
    }
}

/* Takes records of survivors and of collections. */
void pause_survivors_add(struct pause_survivors *ties, const struct record *record);

/* GArrays of struct site_row, or NULL if the pause has none. */
const GPtrArray *pause_survivors_of(const struct pause_survivors *ties, const struct pause *pause);
