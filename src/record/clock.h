/* Ticks, and the pairs that let a reader turn them into time. */
#pragma once

#include "record/os.h"
#include "record/state.h"

static inline uint64_t clock_ticks(void) {
    return LOAD(tmk_session.settings.cycles) ? tmk_cycles_() : tmk_os_nanoseconds(CLOCK_MONOTONIC);
}

struct clock_pair tmk_clock_pair(void);
