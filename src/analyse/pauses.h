/* Pauses: the outermost whole pause phases of each thread. */
#pragma once

#include "analyse/distribution.h"
#include "analyse/matcher.h"

enum { LONGEST_PAUSES = 10, PAUSE_PARTS = 8 };

/* The time that a pause spent in one of the phases directly inside it. */
struct pause_part {
    const char *name;
    uint64_t total_ns;
};

struct pause {
    const char *name;
    uint64_t begin_ns;
    uint64_t duration_ns;
    uint32_t thread;
    uint32_t part_count;
    struct pause_part parts[PAUSE_PARTS]; /* the longest, longest first */
    GPtrArray *survivors; /* only among combined traces: GArrays of struct site_row, or NULL */
};

struct pause_set {
    struct distribution durations;
    GArray *longest; /* of struct pause, longest first; NULL while there are none */
};

/* A pause's parts are only listed as they come, since few pauses are long enough to need sums. */
struct open_pause {
    struct pause_part *parts;
    uint32_t part_count;
    uint32_t part_capacity;
    uint32_t summed; /* the first so many have distinct names */
    bool too_many_parts;
    struct pause_set inner;
};

struct pauses {
    struct pause_set all;

    const struct trace *trace;
    GPtrArray *open;     /* by thread, a GArray of the state of its open pauses; or NULL */
    uint64_t long_ns;    /* no shorter pause can join the longest of all */
    uint64_t inner_held; /* pauses that wait on the fate of one around them */
};

void pauses_init(struct pauses *pauses, const struct trace *trace);
void pauses_clear(struct pauses *pauses);

/* Keeps a copy if it is among the longest. Takes over its survivors. */
void pause_set_add_to_longest(struct pause_set *set, const struct pause *pause);

struct open_pause *pauses_add_level(struct pauses *pauses, const struct span *pause);
void open_pause_make_room(struct open_pause *open);

/* It lasts until that of another pause is asked for. A thread's follow one another in memory,
   outermost first. */
static inline struct open_pause *pauses_state_of(struct pauses *pauses, const struct span *pause) {
    const GPtrArray *threads = pauses->open;
    const GArray *levels = pause->thread < threads->len ? threads->pdata[pause->thread] : NULL;
    return G_LIKELY(levels && pause->pause_depth < levels->len)
               ? &g_array_index(levels, struct open_pause, pause->pause_depth)
               : pauses_add_level(pauses, pause);
}

static inline void open_pause_add_part(struct open_pause *open, const char *name,
                                       uint64_t duration_ns) {
    if (G_UNLIKELY(open->part_count == open->part_capacity)) {
        open_pause_make_room(open);
    }
    open->parts[open->part_count++] = (struct pause_part){name, duration_ns};
}

/* NULL unless the span is a pause. */
static inline struct open_pause *pauses_state_if_pause(struct pauses *pauses,
                                                       const struct span *span) {
    return span && span->type->phase == PHASE_PAUSE ? pauses_state_of(pauses, span) : NULL;
}

void pauses_end_any(struct pauses *pauses, const struct span *span, const char *name, bool counts);

static inline void open_pause_forget_parts(struct open_pause *open) {
    open->part_count = open->summed = 0;
    open->too_many_parts = false;
}

static inline void pauses_end(struct pauses *pauses, const struct span *span, const char *name,
                              bool counts) {
    /* Most pauses nest in no other, hold none, and are not among the longest. */
    const uint64_t duration_ns = span->end_ns - span->begin_ns;
    if (G_LIKELY(counts && !span->pause_depth && !pauses->inner_held &&
                 duration_ns < pauses->long_ns)) {
        distribution_add(&pauses->all.durations, duration_ns);
        open_pause_forget_parts(pauses_state_of(pauses, span));
    } else {
        pauses_end_any(pauses, span, name, counts);
    }
}

/* Takes every span, and whether it counts. `name` is its type's name, must outlive `pauses`, and is
   the same pointer for equal names. */
__attribute__((always_inline)) static inline void
pauses_add(struct pauses *pauses, const struct span *span, const char *name, bool counts) {
    struct open_pause *around = counts ? pauses_state_if_pause(pauses, span->parent) : NULL;
    if (around) {
        open_pause_add_part(around, name, span->end_ns - span->begin_ns);
    }
    if (span->type->phase == PHASE_PAUSE) {
        pauses_end(pauses, span, name, counts);
    }
}
