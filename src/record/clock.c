#include "record/clock.h"

/* Keeps the tightest of a few tries, in case an interrupt falls inside one. */
struct clock_pair tmk_clock_pair(void) {
    if (!LOAD(tmk_session.settings.cycles)) {
        const uint64_t now = tmk_os_nanoseconds(CLOCK_MONOTONIC);
        return (struct clock_pair){now, now};
    }
    struct clock_pair best = {0};
    uint64_t best_span = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        const uint64_t before = tmk_cycles_();
        const uint64_t now = tmk_os_nanoseconds(CLOCK_MONOTONIC);
        const uint64_t span = tmk_cycles_() - before;
        if (span <= best_span) {
            best = (struct clock_pair){before + span / 2, now};
            best_span = span;
        }
    }
    return best;
}
