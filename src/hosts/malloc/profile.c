#include "profile.h"

#include "../unwind/modules.h"
#include "next.h"
#include "resident.h"
#include "sampler.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ONLY_THREAD __libc_single_threaded
#else
#define IS_ONLY_THREAD false
#endif

/* A thread asks whether a snapshot is due after this many calls, or sooner if blocks are large.
   It asks more often at first, so that a program that seldom allocates has a history too. */
#define POLL_CALLS 1024
#define POLL_BYTES_AS_CALL 1024

/* Size classes end at 16, 64, 256 and so on to 16 MiB, and the last has no end. */
#define CLASS_COUNT 12

_Thread_local struct profile_thread profile_thread __attribute__((tls_model("initial-exec")));
struct profile profile;

static tmk_object_type class_by_bits[65];
static atomic_bool in_snapshot;
static atomic_bool polled; /* as it is at a thread's first call */

static tmk_object_type class_named(unsigned class) {
    static const char *const limits[CLASS_COUNT - 1] = {"16 B",  "64 B",   "256 B",  "1 KiB",
                                                        "4 KiB", "16 KiB", "64 KiB", "256 KiB",
                                                        "1 MiB", "4 MiB",  "16 MiB"};
    const bool last = class == CLASS_COUNT - 1;
    char name[32];
    snprintf(name, sizeof name, "%s %s", last ? "over" : "up to", limits[class - last]);
    return tmk_object_type_named(name);
}

static inline tmk_object_type class_of(uint64_t size) {
    return class_by_bits[64 - __builtin_clzll((size - 1) | 1)];
}

static void after_fork(void) {
    in_snapshot = polled = false;
    profile_thread.until_poll = 0;
}

void profile_prepare(void) {
    for (unsigned bits = 0, class = 0; bits < 65; bits++) {
        const bool full = bits > 4 + 2 * class && class < CLASS_COUNT - 1;
        class += full;
        class_by_bits[bits] = full || !bits ? class_named(class) : class_by_bits[bits - 1];
    }
    struct module loader;
    if (module_find(_r_debug.r_brk, &loader)) {
        profile.loader_start = loader.start;
        profile.loader_bytes = loader.end - loader.start;
    }
    sampler_prepare();
    pthread_atfork(NULL, NULL, after_fork);
}

static void take_snapshot(bool last) {
    const int errno_before = errno;
    if (profile.missed)
        tmk_warning("Some allocations are left out: they came before the adapter could start, or "
                    "from a signal handler that interrupted it.");
    resident_sample(last);
    tmk_blocks_snapshot(last ? "exit" : NULL);
    errno = errno_before;
}

__attribute__((cold)) static void poll_for_snapshot(void) {
    const int32_t longer = profile_thread.poll_calls + profile_thread.poll_calls / 32 + 1;
    profile_thread.poll_calls = longer < POLL_CALLS ? longer : POLL_CALLS;
    profile_thread.until_poll = profile_thread.poll_calls;
    polled = true;
    if (tmk_snapshot_is_due() && !atomic_exchange(&in_snapshot, true)) {
        take_snapshot(false);
        in_snapshot = false;
    }
}

/* A child that has not used the allocator gets no trace. */
void profile_finish(void) {
    if (polled && !atomic_exchange(&in_snapshot, true))
        take_snapshot(true);
    profile.recording = false;
}

static inline void end_call(uint64_t size) {
    const uint64_t calls = size / POLL_BYTES_AS_CALL;
    profile_thread.until_poll -= 1 + (int32_t)(calls < POLL_CALLS ? calls : POLL_CALLS);
    if (profile_thread.until_poll < 0)
        poll_for_snapshot();
    profile_thread.whereabouts = IN_PROGRAM;
}

void profile_allocated(const void *block, size_t size, const struct unwind_origin *caller) {
    profile_thread.whereabouts = IN_PROFILER;
    const uint32_t weight = sampler.interval ? sampler_weigh(size) : 1;
    if (!block || !weight) {
        profile_thread.whereabouts = IN_PROGRAM;
        return;
    }
    size += !size; /* as operator new asks for, and valgrind counts */
    tmk_block_prefetch(block);
    const tmk_site site = unwind_site(caller, class_of(size), size);
    if (sampler.interval) {
        TMK_BLOCK_SAMPLED(block, site, size, weight);
        sampler_count(block, 1);
    } else {
        TMK_ALLOCATION(size);
        tmk_block_allocated(block, site, size);
    }
    end_call((uint64_t)size * weight);
}

static inline void note_freed(const void *block, const void *entry) {
    if (tmk_block_freed(entry) && sampler.interval)
        sampler_count(block, -1);
}

/* Once realloc has freed the block, another thread may get its address; but realloc may also fail.
   So its entry waits under an address that no block can have. */
void *profile_reallocate(void *block, size_t size, const struct unwind_origin *caller) {
    const void *entry = IS_ONLY_THREAD || !block ? block : (void *)&profile_thread;
    if (entry != block) {
        profile_thread.whereabouts = IN_PROFILER;
        tmk_block_moved(block, entry);
        profile_thread.whereabouts = IN_ALLOCATOR;
    }
    void *result = next.realloc(block, size);
    profile_thread.whereabouts = IN_PROFILER;
    if (result || !size)
        note_freed(block, entry);
    else if (entry != block)
        tmk_block_moved(entry, block);
    profile_allocated(result, size, caller);
    return result;
}

/* The dynamic linker frees a library's description after it unmaps the library, and before it lets
   go of its lock. That shows every unloading, even those that never pass through dlclose. */
void profile_free(void *block, bool by_loader) {
    if (!profile_begin()) {
        if (next.free || next_find())
            next.free(block);
        return;
    }
    profile_thread.whereabouts = IN_PROFILER;
    if (by_loader)
        unwind_check_modules();
    const bool alone = IS_ONLY_THREAD; /* so nothing can take the address meanwhile */
    if (alone)
        tmk_block_prefetch(block);
    else
        note_freed(block, block);
    profile_thread.whereabouts = IN_ALLOCATOR;
    next.free(block);
    profile_thread.whereabouts = IN_PROFILER;
    if (alone)
        note_freed(block, block);
    end_call(0);
}
