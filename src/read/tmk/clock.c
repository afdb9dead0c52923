/* A pair is some tens of nanoseconds out, and far more if its thread was stopped while taking it.
   So the usual rate is found by a vote, and only pairs that bear it out are used. */
#include "read/tmk/clock.h"

#include "base/order.h"

enum {
    VOTE_TICKS = 1 << 20,          /* a rate is judged over at least this many */
    SEGMENT_NS = 10 * 1000 * 1000, /* over less, jitter would show in the rate */
    JITTER_NS = 1000,
    SLEW_DIVISOR = 1000, /* the kernel slews its clock by up to half of one part in this many */
};

static int compare_votes(const void *left, const void *right) {
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_pairs(const void *left, const void *right) {
    return compare_numbers(((const struct clock_pair *)left)->ticks,
                           ((const struct clock_pair *)right)->ticks);
}

static bool precedes(struct clock_pair earlier, struct clock_pair later) {
    return earlier.ticks < later.ticks && earlier.nanoseconds < later.nanoseconds;
}

static uint64_t rate_between(struct clock_pair earlier, struct clock_pair later) {
    wide_product elapsed = later.nanoseconds - earlier.nanoseconds;
    wide_product rate = (elapsed << CLOCK_RATE_SHIFT) / (later.ticks - earlier.ticks);
    return rate < UINT64_MAX ? (uint64_t)rate : UINT64_MAX;
}

/* The median, or 0 if there is none. */
static uint64_t usual_rate(const struct clock_pair *pairs, size_t count) {
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(uint64_t));
    const uint64_t span = MIN((pairs[count - 1].ticks - pairs[0].ticks) / 2, (uint64_t)VOTE_TICKS);
    for (size_t earlier = 0, later = 1; later < count; later++) {
        while (earlier + 1 < later && pairs[later].ticks - pairs[earlier + 1].ticks >= span) {
            earlier++;
        }
        if (pairs[later].ticks - pairs[earlier].ticks >= span &&
            precedes(pairs[earlier], pairs[later])) {
            const uint64_t rate = rate_between(pairs[earlier], pairs[later]);
            g_array_append_val(votes, rate);
        }
    }
    g_array_sort(votes, compare_votes);
    return votes->len ? g_array_index(votes, uint64_t, votes->len / 2) : 0;
}

static bool agree(struct clock_pair earlier, struct clock_pair later, uint64_t rate) {
    const struct clock_segment line = {.first_ticks = earlier.ticks, .rate = rate};
    const uint64_t expected = clock_segment_time(&line, later.ticks);
    const uint64_t elapsed = later.nanoseconds - earlier.nanoseconds;
    return precedes(earlier, later) &&
           MAX(expected, elapsed) - MIN(expected, elapsed) <= JITTER_NS + expected / SLEW_DIVISOR;
}

/* Keeps pairs that agree with the one kept before, or else with the next: the clocks can really
   step apart, as when the machine sleeps. Returns how many it moved to the front. */
static size_t thin(struct clock_pair *pairs, size_t count, uint64_t rate) {
    size_t kept = 1;
    for (size_t index = 1; index < count; index++) {
        const struct clock_pair pair = pairs[index];
        const bool follows = agree(pairs[kept - 1], pair, rate);
        const bool leads = index + 1 < count && agree(pair, pairs[index + 1], rate);
        if (!follows && !(leads && precedes(pairs[kept - 1], pair))) {
            continue;
        }
        if (follows && kept > 1 &&
            pairs[kept - 1].nanoseconds - pairs[kept - 2].nanoseconds < SEGMENT_NS) {
            kept--;
        }
        pairs[kept++] = pair;
    }
    if (kept > 2 && pairs[kept - 1].nanoseconds - pairs[kept - 2].nanoseconds < SEGMENT_NS &&
        agree(pairs[kept - 3], pairs[kept - 1], rate)) {
        pairs[kept - 2] = pairs[kept - 1];
        kept--;
    }
    return kept;
}

/* Ends the last segment just before `ticks`, so that time never steps back. */
static void add_segment(struct clock *clock, uint64_t ticks, uint64_t rate) {
    GArray *segments = clock->segments;
    struct clock_segment *last = &g_array_index(segments, struct clock_segment, segments->len - 1);
    if (ticks == last->first_ticks) {
        last->rate = rate;
        return;
    }
    const struct clock_segment next = {ticks, UINT64_MAX, clock_segment_time(last, ticks), rate};
    last->last_ticks = ticks - 1;
    g_array_append_val(segments, next);
}

void clock_init(struct clock *clock, uint64_t start_ticks, GArray *pairs) {
    g_array_sort(pairs, compare_pairs);
    size_t early = 0;
    while (early < pairs->len &&
           g_array_index(pairs, struct clock_pair, early).ticks < start_ticks) {
        early++;
    }
    size_t count = pairs->len - early;
    struct clock_pair *used = count ? &g_array_index(pairs, struct clock_pair, early) : NULL;
    const uint64_t rate = count ? usual_rate(used, count) : 0;

    *clock = (struct clock){
        .segments = g_array_new(false, false, sizeof(struct clock_segment)),
        .start_ticks = start_ticks,
        .known_ticks = start_ticks,
    };
    const struct clock_segment first = {start_ticks, UINT64_MAX, 0,
                                        rate ? rate : UINT64_C(1) << CLOCK_RATE_SHIFT};
    g_array_append_val(clock->segments, first);
    if (!rate) {
        return;
    }
    count = thin(used, count, rate);
    for (size_t index = 0; index < count; index++) {
        add_segment(clock, used[index].ticks,
                    index + 1 < count ? rate_between(used[index], used[index + 1]) : rate);
    }
    clock->known_ticks = used[count - 1].ticks;
    clock->measured_ns = used[count - 1].nanoseconds - used[0].nanoseconds;
}

void clock_clear(struct clock *clock) { g_array_unref(clock->segments); }

const struct clock_segment *clock_segment_at(const struct clock *clock, uint64_t ticks) {
    const struct clock_segment *segments = &g_array_index(clock->segments, struct clock_segment, 0);
    size_t low = 0;
    for (size_t high = clock->segments->len - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (segments[middle].last_ticks < ticks) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &segments[low];
}

uint64_t clock_time(const struct clock *clock, uint64_t ticks) {
    return ticks < clock->start_ticks ? 0
                                      : clock_segment_time(clock_segment_at(clock, ticks), ticks);
}
