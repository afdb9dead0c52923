#include "read/tmk/live/times.h"

enum { FIRST_PAIRS_KEPT = 16, LAST_PAIRS_KEPT = 512 };

void times_init(struct times *times) {
    *times = (struct times){.by_thread = g_array_new(false, true, sizeof(uint64_t))};
}

void times_clear(struct times *times) { g_array_unref(times->by_thread); }

/* A status that is not renewed gives the same pair at each look. */
static void drop_repeats(GArray *pairs) {
    struct clock_pair *all = (void *)pairs->data;
    guint kept = 0;
    for (guint each = 0; each < pairs->len; each++) {
        if (!kept || all[each].ticks != all[kept - 1].ticks) {
            all[kept++] = all[each];
        }
    }
    g_array_set_size(pairs, kept);
}

void times_set_clock(struct times *times, struct clock *clock, GArray *pairs,
                     uint64_t given_ticks) {
    drop_repeats(pairs);
    g_autoptr(GArray) copy = g_array_copy(pairs);
    clock_clear(clock);
    clock_init(clock, clock->start_ticks, copy);
    times->late_ns = clock_time(clock, given_ticks);
    if (pairs->len > FIRST_PAIRS_KEPT + LAST_PAIRS_KEPT) {
        g_array_remove_range(pairs, FIRST_PAIRS_KEPT,
                             pairs->len - FIRST_PAIRS_KEPT - LAST_PAIRS_KEPT);
    }
}

void times_keep_order(struct times *times, struct record *records, size_t count) {
    for (struct record *record = records; record < records + count; record++) {
        if (record->thread >= times->by_thread->len) {
            g_array_set_size(times->by_thread, record->thread + 1);
        }
        uint64_t *last_ns = &g_array_index(times->by_thread, uint64_t, record->thread);
        const uint64_t floor_ns = record->time_ns < times->late_ns ? *last_ns : times->latest_ns;
        *last_ns = record->time_ns = MAX(record->time_ns, floor_ns);
        times->latest_ns = MAX(times->latest_ns, record->time_ns);
    }
}
