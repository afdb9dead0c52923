#include "pages.h"

#include "unwind.h"

#include <errno.h>
#include <sys/mman.h>

static _Atomic uint64_t held;

uint64_t unwind_own_bytes(void) { return held; }

void *pages_take(size_t bytes) { return pages_grow(NULL, 0, bytes); }

void *pages_grow(void *old, size_t old_bytes, size_t bytes) {
    const int errno_before = errno;
    void *pages =
        old ? mremap(old, old_bytes, bytes, MREMAP_MAYMOVE)
            : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = errno_before;
    if (pages == MAP_FAILED)
        return NULL;
    held += bytes - old_bytes;
    return pages;
}

void pages_release(void *pages, size_t bytes) {
    const int errno_before = errno;
    munmap(pages, bytes);
    held -= bytes;
    errno = errno_before;
}
