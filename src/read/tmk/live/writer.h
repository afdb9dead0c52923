/* Tells whether the process that made a .tmk file is still writing it, without taking a lock. */
#pragma once

#include "format/layout.h"
#include "read/input.h"

struct writer {
    struct process_chunk process;
    bool has_live_area;
    bool seen;                /* as a process of this machine and container */
    uint64_t processor_ticks; /* that it had used when it was last seen */
};

/* From the input's head. Returns false unless that starts a plain .tmk file of this version. */
bool writer_identify(struct writer *writer, const struct input *input);

/* It may have called exec, and left the trace. `processor_ticks` gets the time that it has used. */
bool process_is_running(const struct process_chunk *process, uint64_t *processor_ticks);

/* A process that cannot be seen counts as writing while it keeps renewing the file's clock. */
bool writer_is_writing(struct writer *writer, const struct input *input);
