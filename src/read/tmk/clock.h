/* Turns ticks into nanoseconds since the start, along straight lines between clock pairs. */
#pragma once

#include "format/layout.h"

#include <glib.h>

enum { CLOCK_RATE_SHIFT = 48 };

/* Over a century, and small enough that a sum of two times cannot overflow. */
#define CLOCK_LIMIT_NS (UINT64_C(1) << 62)

__extension__ typedef unsigned __int128 wide_product;

struct clock_segment {
    uint64_t first_ticks;
    uint64_t last_ticks;
    uint64_t first_ns;
    uint64_t rate; /* nanoseconds a tick, shifted left */
};

struct clock {
    GArray *segments;     /* of struct clock_segment: in order, and never empty */
    uint64_t start_ticks; /* time 0 */
    uint64_t known_ticks; /* of the last pair in use */
    uint64_t measured_ns; /* between the first pair and the last in use */
};

/* Sorts `pairs`. No pair need lie at `start_ticks`. */
void clock_init(struct clock *clock, uint64_t start_ticks, GArray *pairs);
void clock_clear(struct clock *clock);

const struct clock_segment *clock_segment_at(const struct clock *clock, uint64_t ticks);
uint64_t clock_time(const struct clock *clock, uint64_t ticks);

/* `ticks` lies in the segment. */
static inline uint64_t clock_segment_time(const struct clock_segment *segment, uint64_t ticks) {
    wide_product elapsed = (wide_product)(ticks - segment->first_ticks) * segment->rate;
    wide_product time_ns = segment->first_ns + (elapsed >> CLOCK_RATE_SHIFT);
    return time_ns < CLOCK_LIMIT_NS ? (uint64_t)time_ns : CLOCK_LIMIT_NS;
}
