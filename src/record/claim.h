/* Decides which file a recorder gets, and creates it. A file is never truncated, because another
   process may have it mapped. */
#pragma once

#include "format/layout.h"

#include <limits.h>

/* How every trace begins. Only files have the live status. */
struct front {
    struct file_header file;
    struct chunk_header process_header;
    struct {
        struct process_chunk facts;
        char program[256];
    } process;
    struct chunk_header status_header;
    struct status_chunk status;
};

struct claim {
    char path[PATH_MAX];
    int descriptor; /* -1 if an earlier recorder of this run has the path */
    bool pipe;      /* or a device: it can only be written in sequence */
};

/* Both return 0 or an errno value, and write `front` to a file that they create. */
int tmk_claim_first(struct claim *claim, const struct front *front);
int tmk_claim_later(struct claim *claim, const struct front *front);
