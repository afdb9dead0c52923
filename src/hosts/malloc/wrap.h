/* The bodies of the wrappers. They are macros, so that the caller is the wrapper's own. */
#pragma once

#include "next.h"
#include "profile.h"

/* For an allocation that is not recorded. Returns false if it must fail. */
bool wrap_pass_through(void);

/* Gives the result of `call`, which allocates `size` bytes. */
#define ALLOCATE(size, call)                                                                       \
    __extension__({                                                                                \
        void *allocated = NULL;                                                                    \
        if (profile_begin()) {                                                                     \
            const struct unwind_origin caller = UNWIND_CALLER;                                     \
            allocated = (call);                                                                    \
            profile_allocated(allocated, size, &caller);                                           \
        } else if (wrap_pass_through()) {                                                          \
            allocated = (call);                                                                    \
        }                                                                                          \
        allocated;                                                                                 \
    })

static inline void wrap_free(void *block, const void *caller) {
    if (!block)
        return;
    if (profile_begin())
        profile_free(block, (uintptr_t)caller);
    else if (next.free || next_find())
        next.free(block);
}
