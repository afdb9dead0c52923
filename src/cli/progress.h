/* Shows how much of a long trace has been read, if standard error is a terminal. */
#pragma once

#include "model/trace.h"

struct progress {
    bool enabled;
    bool shown;
    int64_t due_us;
};

struct progress progress_start(void);

/* Cheap enough to call for every batch. */
void progress_update(struct progress *progress, const struct trace *trace);
void progress_erase(struct progress *progress);
