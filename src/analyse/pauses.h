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

struct pauses {
    struct pause_set all;

    const struct trace *trace;
    GPtrArray *open;     /* by thread, a GArray of the state of its open pauses; or NULL */
    uint64_t inner_held; /* pauses that wait on the fate of one around them */
};

void pauses_init(struct pauses *pauses, const struct trace *trace);
void pauses_clear(struct pauses *pauses);

/* Keeps a copy if it is among the longest. Takes over its survivors. */
void pause_set_add_to_longest(struct pause_set *set, const struct pause *pause);

void pauses_add_part(struct pauses *pauses, const struct span *pause, const char *name,
                     uint64_t duration_ns);
void pauses_end(struct pauses *pauses, const struct span *span, const char *name, bool counts);

/* Takes every span, and whether it counts. `name` is its type's name, must outlive `pauses`, and is
   the same pointer for equal names. */
static inline void pauses_add(struct pauses *pauses, const struct span *span, const char *name,
                              bool counts) {
    if (counts && span->parent && span->parent->type->phase == PHASE_PAUSE) {
        pauses_add_part(pauses, span->parent, name, span->end_ns - span->begin_ns);
    }
    if (span->type->phase == PHASE_PAUSE) {
        pauses_end(pauses, span, name, counts);
    }
}
