#include "resident.h"

#include "../unwind/unwind.h"
#include "next.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

TMK_GAUGE(resident, bytes, "The process's resident memory")
TMK_GAUGE(resident_files, bytes, "Resident code, other mapped files and shared memory")
TMK_GAUGE(thread_stacks, bytes, "Threads' stacks, each as deep as it has been at an allocation")
TMK_GAUGE(profile_memory, bytes, "tickmark's own tables of blocks, calls and frames")
TMK_GAUGE(allocator_used, bytes, "Live blocks with the allocator's headers, padding and caches")
TMK_GAUGE(allocator_free, bytes, "Free memory that the allocator keeps, resident or not")

/* glibc walks its free lists to answer. After each answer it is left alone this many times as long
   as it took. */
#define REST_FACTOR 200

static bool allocator_is_glibc;

void resident_prepare(void) {
    allocator_is_glibc = in_same_module(dlsym(RTLD_NEXT, "malloc"), gnu_get_libc_version());
}

/* The C library's own open and read are points where a thread can be cancelled. */
static void sample_system(void) {
    char text[128] = {0};
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    const long length = syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    enum { MAPPED, RESIDENT, FILES, FIELD_COUNT };
    uint64_t bytes[FIELD_COUNT];
    char *rest = text;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        bytes[field] = strtoull(rest, &rest, 10) * (uint64_t)getpagesize();
    if (length > 0) {
        TMK_SET(resident, bytes[RESIDENT]);
        TMK_SET(resident_files, bytes[FILES]);
    }
}

static void sample_glibc(void) {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
    TMK_SET(allocator_used, heap.uordblks + heap.hblkhd);
    TMK_SET(allocator_free, heap.fordblks);
#endif
}

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void sample_allocator(bool last) {
    static uint64_t rest_until;
    const uint64_t now = nanoseconds(CLOCK_MONOTONIC);
    if (!allocator_is_glibc || (now < rest_until && !last))
        return;
    const uint64_t work_before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sample_glibc();
    rest_until = now + REST_FACTOR * (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - work_before);
}

void resident_sample(bool last) {
    sample_system();
    TMK_SET(thread_stacks, unwind_stack_bytes());
    TMK_SET(profile_memory, tmk_blocks_overhead() + unwind_own_bytes());
    sample_allocator(last);
}
