/* Decides which file a recorder gets, and creates it. A file is never truncated, because another
   process may have it mapped, and a link in its place is never followed. */
#pragma once

#include "format/layout.h"

#include <limits.h>
#include <sys/types.h>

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
    int descriptor;
    dev_t device;
    ino_t inode;
    bool pipe; /* or a device: it can only be written in sequence */
};

/* Returns 0 or an errno value, and writes `front` to a file that it creates. `first` tries for the
   path itself, and gives EEXIST if an earlier recorder of this run has it. */
int tmk_claim(struct claim *claim, bool first, const struct front *front);
void tmk_claim_release(const struct claim *claim);

/* Unlocked. The host may have closed the descriptor, and may have reused its number. Returns a
   negated errno value if the file cannot be had again. */
int tmk_claim_checked_descriptor(struct claim *claim);
