/* The union is a sorted list of disjoint blocks, at first one for each pause. When the list is
   full, its windows are measured, and old blocks are joined into ones no wider than 1/4096 of their
   age.

   That loses little. A window has to be measured again only if a later pause touches it. If that
   pause is longer than the window, it fills one by itself; if not, the window starts less than two
   widths ago, where blocks are narrow beside it. */
#include "analyse/utilisation.h"

enum { AGE_SHIFT = 12, NARROWEST_WINDOW_NS = 100 * 1000 };

/* A place in the list that only moves forwards. All zero is the start. */
struct cursor {
    size_t page;
    size_t index;
    const struct pause_block *blocks; /* of the page; set to NULL after any other use of the list */
};

void utilisation_init(struct utilisation *utilisation) {
    *utilisation = (struct utilisation){.exact = true, .blocks = pause_blocks_new()};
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
    pause_blocks_free(utilisation->blocks);
    g_free(utilisation->detail);
}

static uint64_t paused_in_all(struct pause_blocks *blocks) {
    return blocks->count ? pause_blocks_last(blocks)->paused_ns : 0;
}

/* Paused time up to `time_ns`, which is before the block's end and after the one before it. */
static inline uint64_t paused_within(const struct pause_block *block, uint64_t paused_before,
                                     uint64_t time_ns) {
    uint64_t paused = block->paused_ns - paused_before;
    uint64_t width = block->end_ns - block->begin_ns;
    uint64_t part = time_ns - MIN(block->begin_ns, time_ns);
    return paused_before +
           (paused == width ? part : (uint64_t)((double)part * (double)paused / (double)width));
}

/* Moves to the first page that ends after `time_ns`. Returns false if there is none. */
static inline bool seek_page(const struct pause_blocks *blocks, struct cursor *cursor,
                             uint64_t time_ns) {
    for (; cursor->page * PAGE_BLOCKS < blocks->count;
         *cursor = (struct cursor){.page = cursor->page + 1}) {
        if (pause_blocks_before(blocks, cursor->page + 1).end_ns > time_ns) {
            return true;
        }
    }
    return false;
}

static inline uint64_t paused_until(struct pause_blocks *blocks, struct cursor *cursor,
                                    uint64_t time_ns) {
    if (!seek_page(blocks, cursor, time_ns)) {
        return paused_in_all(blocks);
    }
    if (!cursor->blocks) {
        cursor->blocks = pause_blocks_page(blocks, cursor->page);
    }
    const struct pause_block *block = cursor->blocks + cursor->index;
    while (block->end_ns <= time_ns) {
        block++;
    }
    cursor->index = (size_t)(block - cursor->blocks);
    const uint64_t before =
        cursor->index ? block[-1].paused_ns : pause_blocks_before(blocks, cursor->page).paused_ns;
    return paused_within(block, before, time_ns);
}

static void measure_first_placing(const struct utilisation *utilisation, struct window *window) {
    const uint64_t start_ns = utilisation->stretch_start_ns;
    const uint64_t paused =
        paused_until(utilisation->blocks, &(struct cursor){0}, start_ns + window->width_ns);
    if (!window->known || paused > window->paused_ns) {
        *window = (struct window){window->width_ns, true, paused, start_ns};
    }
}

/* Whether a window that ends in this page could be the worst yet, to judge by whole pages. */
static bool may_worsen(const struct utilisation *utilisation, const struct window *window,
                       struct cursor *start, size_t page) {
    const struct pause_blocks *blocks = utilisation->blocks;
    const struct pause_block last = pause_blocks_before(blocks, page + 1);
    if (window->paused_ns == window->width_ns ||
        last.end_ns - utilisation->stretch_start_ns <= window->width_ns) {
        return false;
    }
    const uint64_t earliest_end_ns = pause_blocks_before(blocks, page).end_ns;
    seek_page(blocks, start, earliest_end_ns - MIN(window->width_ns, earliest_end_ns));
    return last.paused_ns - pause_blocks_before(blocks, start->page).paused_ns > window->paused_ns;
}

/* Tries the window at the end of each of these blocks. */
static void measure_placings(const struct utilisation *utilisation, struct window *window,
                             struct cursor start, const struct pause_block *ends, size_t count) {
    struct window worst = *window;
    const uint64_t first_end_ns = utilisation->stretch_start_ns + worst.width_ns;
    uint64_t before_start = 0;
    for (const struct pause_block *block = ends; block < ends + count; block++) {
        /* A stale `before_start` can only overstate, so most placings need no search. */
        if (block->paused_ns - before_start <= worst.paused_ns || block->end_ns <= first_end_ns) {
            continue;
        }
        uint64_t start_ns = block->end_ns - worst.width_ns;
        before_start = paused_until(utilisation->blocks, &start, start_ns);
        if (block->paused_ns - before_start > worst.paused_ns) {
            worst.paused_ns = MIN(block->paused_ns - before_start, worst.width_ns);
            worst.start_ns = start_ns;
        }
    }
    *window = worst;
}

/* A window loses no paused time by sliding until it ends with a pause or meets the start of the
   stretch, so only those placings need measuring. The windows come narrowest first. */
static void measure_windows(const struct utilisation *utilisation, struct window *windows,
                            size_t count, uint64_t now_ns) {
    struct pause_blocks *blocks = utilisation->blocks;
    size_t fitting = 0;
    while (fitting < count && windows[fitting].width_ns <= now_ns - utilisation->stretch_start_ns) {
        measure_first_placing(utilisation, &windows[fitting++]);
    }
    struct cursor starts[FINE_WINDOW_COUNT] = {0};
    for (size_t page = 0; page < pause_blocks_page_count(blocks); page++) {
        struct pause_block ends[PAGE_BLOCKS];
        size_t end_count = 0;
        for (size_t index = 0; index < fitting; index++) {
            if (!may_worsen(utilisation, &windows[index], &starts[index], page)) {
                continue;
            }
            if (!end_count) {
                end_count = pause_blocks_in_page(blocks, page);
                memcpy(ends, pause_blocks_page(blocks, page), end_count * sizeof *ends);
            }
            measure_placings(utilisation, &windows[index], starts[index], ends, end_count);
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
    struct cursor cursor = {0};
    uint64_t paused_before = 0;
    for (uint64_t time_ns = utilisation->stretch_start_ns; time_ns < end_ns;) {
        struct slice *slice = &detail->slices[time_ns / detail->slice_ns];
        const uint64_t step_ns =
            MIN(detail->slice_ns - time_ns % detail->slice_ns, end_ns - time_ns);
        time_ns += step_ns;
        const uint64_t paused = paused_until(utilisation->blocks, &cursor, time_ns);
        slice->recorded_ns += step_ns;
        slice->paused_ns += paused - paused_before;
        paused_before = paused;
    }
}

/* Leaves at most 2 * 4096 blocks for each factor of e in age, which is a third of the limit. */
static void coarsen(struct utilisation *utilisation, uint64_t now_ns) {
    struct pause_blocks *fine = utilisation->blocks;
    struct pause_blocks *coarse = pause_blocks_new();
    for (size_t page = 0; page < pause_blocks_page_count(fine); page++) {
        const struct pause_block *block = pause_blocks_page(fine, page);
        for (size_t left = pause_blocks_in_page(fine, page); left--; block++) {
            struct pause_block *kept = pause_blocks_last(coarse);
            if (kept && block->end_ns - kept->begin_ns <= (now_ns - block->end_ns) >> AGE_SHIFT) {
                kept->end_ns = block->end_ns;
                kept->paused_ns = block->paused_ns;
            } else {
                pause_blocks_append(coarse, *block);
            }
        }
    }
    pause_blocks_free(fine);
    utilisation->blocks = coarse;
    utilisation->exact = false;
}

/* Forgets what follows `time_ns`. */
static void truncate_at(struct pause_blocks *blocks, uint64_t time_ns) {
    while (blocks->count && pause_blocks_last(blocks)->begin_ns >= time_ns) {
        pause_blocks_truncate(blocks, blocks->count - 1);
    }
    struct pause_block *last = pause_blocks_last(blocks);
    if (last && last->end_ns > time_ns) {
        const uint64_t before =
            last > blocks->newest
                ? last[-1].paused_ns
                : pause_blocks_before(blocks, blocks->packed / PAGE_BLOCKS).paused_ns;
        last->paused_ns = paused_within(last, before, time_ns);
        last->end_ns = time_ns;
    }
}

void utilisation_open(struct utilisation *utilisation, uint64_t time_ns) {
    utilisation->stretch_start_ns = time_ns;
}

void utilisation_add_any(struct utilisation *utilisation, uint64_t begin_ns, uint64_t end_ns) {
    if (begin_ns == end_ns) {
        return;
    }
    truncate_at(utilisation->blocks, begin_ns);
    if (utilisation->blocks->count == UTILISATION_EXACT_LIMIT) {
        uint64_t now_ns = pause_blocks_last(utilisation->blocks)->end_ns;
        measure(utilisation, now_ns);
        coarsen(utilisation, now_ns);
    }
    const uint64_t paused_ns = paused_in_all(utilisation->blocks) + (end_ns - begin_ns);
    pause_blocks_append(utilisation->blocks, (struct pause_block){begin_ns, end_ns, paused_ns});
}

void utilisation_close(struct utilisation *utilisation, uint64_t time_ns) {
    if (time_ns > utilisation->stretch_start_ns) {
        measure(utilisation, time_ns);
        if (utilisation->detail) {
            add_to_slices(utilisation, time_ns);
        }
        utilisation->recorded_ns += time_ns - utilisation->stretch_start_ns;
        utilisation->paused_ns += paused_in_all(utilisation->blocks);
    }
    pause_blocks_truncate(utilisation->blocks, 0);
}
