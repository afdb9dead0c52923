#include "bounds.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

/* The system reads the new mask before it finds that the request makes no sense. */
static bool is_readable(uintptr_t page) {
    const int errno_before = errno;
    const bool readable =
        syscall(SYS_rt_sigprocmask, -1, page, NULL, _NSIG / 8) != 0 && errno == EINVAL;
    errno = errno_before;
    return readable;
}

static bool is_mapped(uintptr_t start, uintptr_t end) {
    const int errno_before = errno;
    const bool mapped = syscall(SYS_msync, start, end - start, MS_ASYNC) == 0;
    errno = errno_before;
    return mapped;
}

/* The system puts its random bytes above the first thread's stack, and glibc puts any other
   thread's descriptor above that thread's. */
void bounds_init(struct bounds *bounds) {
    const uintptr_t top =
        syscall(SYS_gettid) == getpid() ? getauxval(AT_RANDOM) : (uintptr_t)pthread_self();
    *bounds = (struct bounds){.low = page_of(top), .top = top};
}

/* A gap or a guard page lies between any two stacks. Gaps are sought first, because a probe just
   below the first thread's stack would make it grow. */
void bounds_extend(struct bounds *bounds, uintptr_t sp) {
    const uintptr_t page_bytes = (uintptr_t)getpagesize();
    const uintptr_t target = page_of(sp);
    if (target < bounds->floor || target >= bounds->low)
        return;
    if (!is_mapped(target, bounds->low)) {
        bounds->floor = target + page_bytes;
        return;
    }
    uintptr_t low = bounds->low;
    while (low > target && is_readable(low - page_bytes))
        low -= page_bytes;
    if (low == target)
        bounds->low = low;
    else
        bounds->floor = low;
}

bool bounds_read(struct bounds *bounds, uintptr_t address, uintptr_t *word) {
    if (!bounds_hold(bounds, address)) {
        const uintptr_t page = page_of(address);
        if (!page || page != page_of(address + sizeof *word - 1) ||
            (page != bounds->probed_page && !is_readable(page)))
            return false;
        bounds->probed_page = page;
    }
    memcpy(word, (const void *)address, sizeof *word);
    return true;
}
