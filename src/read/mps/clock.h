/* Turns ticks into nanoseconds. The file does not give the rate of its ticks, only pairs of ticks
   and the process's CPU time. */
#pragma once

#include "model/trace.h"

struct mps_sync {
    uint64_t ticks;
    uint64_t clocks;
};

struct mps_clock {
    uint64_t origin;
    uint64_t nanoseconds; /* this many pass in `ticks` */
    uint64_t ticks;
};

/* `tick_rate` is 0 unless the user knows it. Tells the trace what its times rest on. */
struct mps_clock mps_clock_make(struct trace *trace, struct mps_sync first, struct mps_sync last,
                                uint64_t clocks_per_second, uint64_t tick_rate);

uint64_t mps_clock_time(const struct mps_clock *clock, uint64_t ticks);
