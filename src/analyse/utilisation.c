/* The union is a sorted list of disjoint blocks, at first one for each pause. When the list is
   full, its windows are measured, and old blocks are joined into ones no wider than 1/4096 of their
   age.

   That loses little. A window has to be measured again only if a later pause touches it. If that
   pause is longer than the window, it fills one by itself; if not, the window starts less than two
   widths ago, where blocks are narrow beside it. */
#include "analyse/utilisation.h"

#include <glib.h>

enum { AGE_SHIFT = 12, NARROWEST_WINDOW_NS = 100 * 1000 };

/* Its paused time is taken to be spread evenly. */
struct pause_block {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t paused_ns; /* from the start of the stretch to `end_ns` */
};

void utilisation_init(struct utilisation *utilisation) {
    *utilisation = (struct utilisation){.exact = true};
    uint64_t width_ns = NARROWEST_WINDOW_NS;
    for (size_t index = 0; index < WINDOW_COUNT; index++, width_ns *= 10) {
        utilisation->windows[index].width_ns = width_ns;
    }
}

void utilisation_want_detail(struct utilisation *utilisation) {
    static const uint64_t factors[] = {2, 3, 5};
    struct utilisation_detail *detail = utilisation->detail = g_new0(struct utilisation_detail, 1);
    for (size_t index = 0; index < FINE_WINDOW_COUNT; index++) {
        detail->windows[index].width_ns =
            utilisation->windows[index / 3].width_ns * factors[index % 3];
    }
    detail->slice_ns = 1;
}

void utilisation_clear(struct utilisation *utilisation) {
    g_free(utilisation->blocks);
    g_free(utilisation->detail);
}

static uint64_t paused_before_block(const struct utilisation *utilisation, size_t index) {
    return index ? utilisation->blocks[index - 1].paused_ns : 0;
}

/* Paused time up to `time_ns`. The search moves `cursor` forwards only. */
static inline uint64_t paused_until(const struct utilisation *utilisation, size_t *cursor,
                                    uint64_t time_ns) {
    const struct pause_block *blocks = utilisation->blocks;
    size_t index = *cursor;
    while (index < utilisation->block_count && blocks[index].end_ns <= time_ns) {
        index++;
    }
    *cursor = index;
    uint64_t before = paused_before_block(utilisation, index);
    if (index == utilisation->block_count || time_ns <= blocks[index].begin_ns) {
        return before;
    }
    uint64_t paused = blocks[index].paused_ns - before;
    uint64_t width = blocks[index].end_ns - blocks[index].begin_ns;
    uint64_t part = time_ns - blocks[index].begin_ns;
    return before +
           (paused == width ? part : (uint64_t)((double)part * (double)paused / (double)width));
}

/* A window loses no paused time by sliding until it ends with a pause or meets the start of the
   stretch, so only those placings need measuring. */
static void measure_window(const struct utilisation *utilisation, struct window *window) {
    uint64_t first_end_ns = utilisation->stretch_start_ns + window->width_ns;
    size_t last = 0;
    uint64_t paused = paused_until(utilisation, &last, first_end_ns);
    struct window worst = *window;
    if (!worst.known || paused > worst.paused_ns) {
        worst = (struct window){worst.width_ns, true, paused, utilisation->stretch_start_ns};
    }
    uint64_t before_start = 0;
    for (size_t first = 0; last < utilisation->block_count; last++) {
        const struct pause_block *block = &utilisation->blocks[last];
        /* A stale `before_start` can only overstate, so most placings need no search. */
        if (block->paused_ns - before_start <= worst.paused_ns) {
            continue;
        }
        uint64_t start_ns = block->end_ns - worst.width_ns;
        before_start = paused_until(utilisation, &first, start_ns);
        if (block->paused_ns - before_start > worst.paused_ns) {
            worst.paused_ns = MIN(block->paused_ns - before_start, worst.width_ns);
            worst.start_ns = start_ns;
        }
    }
    *window = worst;
}

static void measure_windows(const struct utilisation *utilisation, struct window *windows,
                            size_t count, uint64_t now_ns) {
    for (struct window *window = windows; window < windows + count; window++) {
        if (window->width_ns <= now_ns - utilisation->stretch_start_ns) {
            measure_window(utilisation, window);
        }
    }
}

static void measure(struct utilisation *utilisation, uint64_t now_ns) {
    measure_windows(utilisation, utilisation->windows, WINDOW_COUNT, now_ns);
    if (utilisation->detail) {
        measure_windows(utilisation, utilisation->detail->windows, FINE_WINDOW_COUNT, now_ns);
    }
}

static void widen_slices(struct utilisation_detail *detail) {
    for (size_t index = 0; index < SLICE_COUNT; index++) {
        const struct slice slice = detail->slices[index];
        detail->slices[index] = (struct slice){0};
        detail->slices[index / 2].recorded_ns += slice.recorded_ns;
        detail->slices[index / 2].paused_ns += slice.paused_ns;
    }
    detail->slice_ns *= 2;
}

static void add_to_slices(const struct utilisation *utilisation, uint64_t end_ns) {
    struct utilisation_detail *detail = utilisation->detail;
    while (end_ns / detail->slice_ns >= SLICE_COUNT) {
        widen_slices(detail);
    }
    size_t cursor = 0;
    uint64_t paused_before = 0;
    for (uint64_t time_ns = utilisation->stretch_start_ns; time_ns < end_ns;) {
        struct slice *slice = &detail->slices[time_ns / detail->slice_ns];
        const uint64_t step_ns =
            MIN(detail->slice_ns - time_ns % detail->slice_ns, end_ns - time_ns);
        time_ns += step_ns;
        const uint64_t paused = paused_until(utilisation, &cursor, time_ns);
        slice->recorded_ns += step_ns;
        slice->paused_ns += paused - paused_before;
        paused_before = paused;
    }
}

/* Leaves at most 2 * 4096 blocks for each factor of e in age, which is a third of the limit. */
static void coarsen(struct utilisation *utilisation, uint64_t now_ns) {
    struct pause_block *blocks = utilisation->blocks;
    size_t kept = 0;
    for (size_t index = 1; index < utilisation->block_count; index++) {
        uint64_t age_ns = now_ns - blocks[index].end_ns;
        if (blocks[index].end_ns - blocks[kept].begin_ns <= age_ns >> AGE_SHIFT) {
            blocks[kept].end_ns = blocks[index].end_ns;
            blocks[kept].paused_ns = blocks[index].paused_ns;
        } else {
            blocks[++kept] = blocks[index];
        }
    }
    utilisation->block_count = kept + 1;
    utilisation->exact = false;
}

static void make_room(struct utilisation *utilisation) {
    if (utilisation->capacity < UTILISATION_EXACT_LIMIT) {
        utilisation->capacity = MAX(2 * utilisation->capacity, 256);
        utilisation->blocks =
            g_renew(struct pause_block, utilisation->blocks, utilisation->capacity);
    } else {
        uint64_t now_ns = utilisation->blocks[utilisation->block_count - 1].end_ns;
        measure(utilisation, now_ns);
        coarsen(utilisation, now_ns);
    }
}

/* Forgets what follows `time_ns`, and gives the paused time up to there. */
static uint64_t truncate_at(struct utilisation *utilisation, uint64_t time_ns) {
    size_t count = utilisation->block_count;
    while (count && utilisation->blocks[count - 1].begin_ns >= time_ns) {
        count--;
    }
    utilisation->block_count = count;
    if (count && utilisation->blocks[count - 1].end_ns > time_ns) {
        size_t last = count - 1;
        uint64_t paused_ns = paused_until(utilisation, &last, time_ns);
        utilisation->blocks[last].paused_ns = paused_ns;
        utilisation->blocks[last].end_ns = time_ns;
    }
    return paused_before_block(utilisation, count);
}

void utilisation_open(struct utilisation *utilisation, uint64_t time_ns) {
    utilisation->stretch_start_ns = time_ns;
}

void utilisation_add(struct utilisation *utilisation, uint64_t begin_ns, uint64_t end_ns) {
    if (begin_ns == end_ns) {
        return;
    }
    uint64_t paused_ns = truncate_at(utilisation, begin_ns) + (end_ns - begin_ns);
    if (utilisation->block_count == utilisation->capacity) {
        make_room(utilisation);
    }
    utilisation->blocks[utilisation->block_count++] =
        (struct pause_block){begin_ns, end_ns, paused_ns};
}

void utilisation_close(struct utilisation *utilisation, uint64_t time_ns) {
    if (time_ns > utilisation->stretch_start_ns) {
        measure(utilisation, time_ns);
        if (utilisation->detail) {
            add_to_slices(utilisation, time_ns);
        }
        utilisation->recorded_ns += time_ns - utilisation->stretch_start_ns;
        utilisation->paused_ns += paused_before_block(utilisation, utilisation->block_count);
    }
    utilisation->block_count = 0;
}
