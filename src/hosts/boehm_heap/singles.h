/* Objects one at a time, for hosts that ask libgc for a list of them. */
#pragma once

#include "originals.h"
#include "shadow.h"

/* Up to this size, libgc rounds a request to whole granules and no further. */
#define TINY_BYTES 256

/* The thread's spare objects of the normal kind, as a list for each size in granules, or NULL. It
   is an uncollectable object, so the collector keeps them, as it would the host's own lists. */
__attribute__((visibility("hidden"))) extern _Thread_local void **singles_spare
    __attribute__((tls_model("initial-exec")));

void *singles_take_slowly(size_t bytes, int kind);

/* The thread may be stopped at any instruction, so the rest of the list stays reachable. */
static inline void *singles_pop(void **list) {
    void **object = *list;
    *list = *object;
    atomic_signal_fence(memory_order_seq_cst);
    *object = NULL;
    return object;
}

/* A list of one object, or NULL. The arguments are those of GC_generic_malloc_many. */
static inline void *singles_take(size_t bytes, int kind) {
    void **spare = singles_spare;
    if (kind == GC_I_NORMAL && bytes <= TINY_BYTES && spare && spare[bytes / GRANULE_BYTES])
        return singles_pop(&spare[bytes / GRANULE_BYTES]);
    return singles_take_slowly(bytes, kind);
}
