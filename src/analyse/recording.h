/* What the recorder did: when it was paused, where records are missing, and what it cost. */
#pragma once

#include "model/trace.h"

struct recording {
    uint64_t paused_ns;
    uint64_t gaps;
    uint64_t stall_count; /* times that a thread of the program did the recorder's work */
    uint64_t stall_ns;
    uint64_t max_stall_ns;

    bool paused;
    uint64_t changed_ns;
};

/* All zero is the state at the start of a trace. */
void recording_add(struct recording *recording, const struct record *record);
void recording_finish(struct recording *recording, uint64_t end_ns);
