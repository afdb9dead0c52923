/* The bodies of the wrappers. They are macros, so that the caller is the wrapper's own. */
#pragma once

#include "next.h"
#include "profile.h"
#include "sampler.h"

/* For an allocation that is not recorded. Returns false if it must fail. */
bool wrap_pass_through(void);

/* Gives the result of `call`, which allocates `size` bytes. */
#define ALLOCATE(size, call)                                                                       \
    (__builtin_expect(sampler_skips(size), 1) ? (call) : __extension__({                           \
        void *allocated = NULL;                                                                    \
        if (profile_begin()) {                                                                     \
            const struct unwind_origin caller = UNWIND_CALLER;                                     \
            allocated = (call);                                                                    \
            profile_allocated(allocated, size, &caller);                                           \
        } else if (wrap_pass_through()) {                                                          \
            allocated = (call);                                                                    \
        }                                                                                          \
        allocated;                                                                                 \
    }))

static inline void wrap_free(void *block, const void *caller) {
    const bool by_loader = (uintptr_t)caller - profile.loader_start < profile.loader_bytes;
    if (__builtin_expect(sampler_skipped(block) && !by_loader, 1))
        next.free(block);
    else if (block)
        profile_free(block, by_loader);
}
