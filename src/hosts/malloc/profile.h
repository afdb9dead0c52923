/* Records what the wrappers see. */
#pragma once

#include "../unwind/unwind.h"

#include <stdatomic.h>

/* An allocation within either of the last two is not the program's own call. */
enum whereabouts { IN_PROGRAM, IN_ALLOCATOR, IN_PROFILER };

struct profile_thread {
    volatile enum whereabouts whereabouts;
    int32_t until_poll;
    int32_t poll_calls; /* between the last poll and the next */
};

struct profile {
    atomic_bool recording;
    atomic_bool missed; /* an allocation came when it could not be recorded */
    uintptr_t loader_start;
    uintptr_t loader_bytes;
};

#pragma GCC visibility push(hidden)
extern _Thread_local struct profile_thread profile_thread
    __attribute__((tls_model("initial-exec")));
extern struct profile profile;
#pragma GCC visibility pop

void profile_prepare(void);

/* Begins a call to the allocator. If this returns true, one of the next two must end it. */
static inline bool profile_begin(void) {
    if (!profile.recording || profile_thread.whereabouts != IN_PROGRAM)
        return false;
    profile_thread.whereabouts = IN_ALLOCATOR;
    return true;
}

/* After the allocator's call. `block` is NULL if that failed. */
void profile_allocated(const void *block, size_t size, const struct unwind_origin *caller);

/* In place of the allocator's call. */
void *profile_reallocate(void *block, size_t size, const struct unwind_origin *caller);

/* A whole call, which needs no profile_begin. */
void profile_free(void *block, bool by_loader);

/* Takes the last snapshot, and records no more. Call it IN_PROFILER. */
void profile_finish(void);
