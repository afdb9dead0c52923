/* Shows how much of a long trace has been read, if standard error is a terminal. */
#pragma once

#include "model/trace.h"

struct progress {
    bool enabled;
    bool shown;
    int64_t due_us;
};

struct progress progress_start(void);

/* Cheap enough to call for every batch, or as a reader's `on_progress`. `context` is a progress. */
void progress_update(void *context, const struct trace *trace);
void progress_erase(struct progress *progress);
