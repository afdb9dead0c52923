/* The C library's allocating functions. The rest of them, such as strdup, call these. */
#include "wrap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

bool wrap_pass_through(void) {
    if (profile_thread.whereabouts == (profile.recording ? IN_PROFILER : IN_PROGRAM))
        profile.missed = true;
    return next.malloc || next_find();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

EXPORTED void *malloc(size_t size) { return ALLOCATE(size, next.malloc(size)); }

EXPORTED void free(void *block) { wrap_free(block, __builtin_return_address(0)); }

EXPORTED void *calloc(size_t count, size_t size) {
    return ALLOCATE(count * size, next.calloc(count, size));
}

static inline void *reallocate(void *block, size_t size, struct unwind_origin caller) {
    if (profile_begin())
        return profile_reallocate(block, size, &caller);
    return wrap_pass_through() ? next.realloc(block, size) : NULL;
}

EXPORTED void *realloc(void *block, size_t size) {
    if (__builtin_expect(sampler_skipped(block) && sampler_skips(size), 1))
        return next.realloc(block, size);
    return reallocate(block, size, UNWIND_CALLER);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return reallocate(block, bytes, UNWIND_CALLER);
    errno = ENOMEM;
    return NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = ENOMEM;
    ALLOCATE(size, (error = next.posix_memalign(block, alignment, size)) ? NULL : *block);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return ALLOCATE(size, next.aligned_alloc(alignment, size));
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return ALLOCATE(size, next.memalign(alignment, size));
}

EXPORTED void *valloc(size_t size) { return ALLOCATE(size, next.valloc(size)); }

EXPORTED void *pvalloc(size_t size) { return ALLOCATE(size, next.pvalloc(size)); }

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
