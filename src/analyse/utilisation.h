/* The union of all threads' pauses: the collector's share of time, and minimum mutator utilisation
   (MMU). Time comes in stretches that were recorded, and a window lies within one stretch. */
#pragma once

#include "analyse/pause_blocks.h"

enum { WINDOW_COUNT = 7, UTILISATION_EXACT_LIMIT = 1 << 20 };
_Static_assert(UTILISATION_EXACT_LIMIT % PAGE_BLOCKS == 0, "the limit is checked between pages");

/* The worst placing of a window of one width. */
struct window {
    uint64_t width_ns;
    bool known; /* some stretch was at least this long */
    uint64_t paused_ns;
    uint64_t start_ns;
};

enum { FINE_WINDOW_COUNT = 3 * WINDOW_COUNT, SLICE_COUNT = 512 };

struct slice {
    uint64_t recorded_ns;
    uint64_t paused_ns;
};

/* What it takes to draw curves: the widths between the usual ones, and the run in equal slices. */
struct utilisation_detail {
    struct window windows[FINE_WINDOW_COUNT];
    uint64_t slice_ns;
    struct slice slices[SLICE_COUNT];
};

struct utilisation {
    uint64_t recorded_ns;
    uint64_t paused_ns;
    bool exact; /* otherwise utilisation is within 0.001 */
    struct window windows[WINDOW_COUNT];
    struct utilisation_detail *detail; /* or NULL */

    uint64_t stretch_start_ns;
    struct pause_blocks *blocks;
};

void utilisation_init(struct utilisation *utilisation);
void utilisation_clear(struct utilisation *utilisation);

/* Call it before any pause is added. */
void utilisation_want_detail(struct utilisation *utilisation);

/* Pauses come in order of their ends, and lie within the open stretch. They may overlap. The
   figures hold for the stretches that have been closed. */
void utilisation_open(struct utilisation *utilisation, uint64_t time_ns);
void utilisation_add_any(struct utilisation *utilisation, uint64_t begin_ns, uint64_t end_ns);
void utilisation_close(struct utilisation *utilisation, uint64_t time_ns);

static inline void utilisation_add(struct utilisation *utilisation, uint64_t begin_ns,
                                   uint64_t end_ns) {
    /* Most pauses simply follow the one before, and go in the same page. */
    struct pause_blocks *blocks = utilisation->blocks;
    struct pause_block *next = blocks->newest + (blocks->count - blocks->packed);
    if (G_LIKELY(blocks->count % PAGE_BLOCKS && next[-1].end_ns <= begin_ns && begin_ns < end_ns)) {
        *next = (struct pause_block){begin_ns, end_ns, next[-1].paused_ns + (end_ns - begin_ns)};
        blocks->count++;
    } else {
        utilisation_add_any(utilisation, begin_ns, end_ns);
    }
}

static inline double window_utilisation(const struct window *window) {
    return (double)(window->width_ns - window->paused_ns) / (double)window->width_ns;
}
