/* Finds the newest records in memory, without the lock and while threads go on emitting. */
#pragma once

#include "record/state.h"

struct recent_record {
    const uint64_t *words; /* a copy */
    uint64_t ticks;
    uint64_t thread;
    uint64_t position;
    uint32_t lane;
};

struct recent {
    struct recent_record *records; /* oldest first; all are of declared types */
    size_t count;
    void *memory;
    size_t memory_bytes;
};

/* Finds none if memory has run out. */
struct recent tmk_recent_gather(size_t count);
void tmk_recent_free(const struct recent *recent);
