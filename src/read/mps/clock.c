#include "read/mps/clock.h"

#include <inttypes.h>

__extension__ typedef unsigned __int128 wide;

#define SECOND_NS UINT64_C(1000000000)
#define TIME_LIMIT_NS (UINT64_C(1) << 62)

struct mps_clock mps_clock_make(struct trace *trace, struct mps_sync first, struct mps_sync last,
                                uint64_t clocks_per_second, uint64_t tick_rate) {
    trace->takes_tick_rate = true;
    if (tick_rate) {
        trace_note(trace, "Times rest on a rate of %" PRIu64 " ticks a second.", tick_rate);
        return (struct mps_clock){.nanoseconds = SECOND_NS, .ticks = tick_rate};
    }
    trace->guesses_tick_rate = true;
    const bool advances =
        last.ticks > first.ticks && last.clocks > first.clocks && clocks_per_second;
    const wide span_ns =
        advances ? (wide)(last.clocks - first.clocks) * SECOND_NS / clocks_per_second : 0;
    if (!span_ns || span_ns > TIME_LIMIT_NS) {
        trace_warn_about(
            trace, SCOPE_PAUSES | SCOPE_PHASES | SCOPE_DURATION,
            "The file's clock readings give no scale, so every time is a count of ticks, "
            "shown as if each were a nanosecond. Give the rate with --tick-rate.");
        return (struct mps_clock){.nanoseconds = 1, .ticks = 1};
    }
    const struct mps_clock clock = {.nanoseconds = (uint64_t)span_ns,
                                    .ticks = last.ticks - first.ticks};
    trace_note(trace,
               "Times rest on process CPU time, which gives %.0f ticks a second. They are too "
               "short if the program waited, and too long if its threads ran in parallel. For true "
               "times, give the machine's rate with --tick-rate.",
               (double)clock.ticks * (double)SECOND_NS / (double)clock.nanoseconds);
    return clock;
}

uint64_t mps_clock_time(const struct mps_clock *clock, uint64_t ticks) {
    const wide time_ns =
        (wide)(MAX(ticks, clock->origin) - clock->origin) * clock->nanoseconds / clock->ticks;
    return (uint64_t)MIN(time_ns, TIME_LIMIT_NS);
}
