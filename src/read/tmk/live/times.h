/* Each refresh sets the clock anew, from more pairs. This keeps time from stepping back. */
#pragma once

#include "model/record.h"
#include "read/tmk/clock.h"

struct times {
    GArray *by_thread;  /* of uint64_t: the time of its last record */
    uint64_t latest_ns; /* of any record so far */
    uint64_t late_ns;   /* a record before this came late, and is left where it is */
};

void times_init(struct times *times);
void times_clear(struct times *times);

/* Records up to `given_ticks` have been given. Drops old pairs, which no later record needs. */
void times_set_clock(struct times *times, struct clock *clock, GArray *pairs, uint64_t given_ticks);

void times_keep_order(struct times *times, struct record *records, size_t count);
