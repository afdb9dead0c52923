/* GHC's pauses leave out the wait for capabilities to stop. This judges whether that misleads. */
#pragma once

#include "model/trace.h"

/* All zero at first. */
struct waits {
    bool seen;
    uint64_t longest_ns;
    uint64_t slow_ns;   /* the sum of the slow ones */
    uint64_t paused_ns; /* the sum of the pauses, for the caller to keep */
};

void waits_add(struct waits *waits, uint64_t length_ns);

/* Gives the trace a warning or a note, if there were any waits, and forgets them. */
void waits_judge(struct waits *waits, struct trace *trace);
