/* Poisson sampling. Points fall at random on each thread's allocated bytes, and a block that one
   falls on stands for as many blocks as its chance was small. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SAMPLER_BUCKETS = 1 << 16 };

struct sampler {
    uint64_t interval; /* the mean bytes between points; 0 to record every block */
    /* How many sampled blocks have addresses of each bucket. A full count stays full. */
    _Atomic uint8_t live[SAMPLER_BUCKETS];
};

struct sampler_thread {
    uint64_t until_point; /* always 0 without sampling */
    uint64_t random;      /* 0 before its first allocation */
};

#pragma GCC visibility push(hidden)
extern struct sampler sampler;
extern _Thread_local struct sampler_thread sampler_thread
    __attribute__((tls_model("initial-exec")));
#pragma GCC visibility pop

/* Reads TICKMARK_SAMPLE, once recording has started. */
void sampler_prepare(void);

/* Even an empty block must have a chance. */
static inline uint64_t sampler_width(size_t size) { return size | 15; }

/* Whether no point falls on the next block. If one does, nothing has changed. */
static inline bool sampler_skips(size_t size) {
    if (sampler_width(size) > sampler_thread.until_point)
        return false;
    sampler_thread.until_point -= sampler_width(size);
    return true;
}

/* How many blocks the next one stands for, or 0. Keeps errno. */
uint32_t sampler_weigh(size_t size);

/* Neighbours share a bucket, so that a program's working set needs few lines of the cache. */
static inline _Atomic uint8_t *sampler_bucket(const void *block) {
    return &sampler.live[((uintptr_t)block >> 8 ^ (uintptr_t)block >> 24) % SAMPLER_BUCKETS];
}

/* Whether the block is surely not in the side table. */
static inline bool sampler_skipped(const void *block) {
    return sampler.interval && !atomic_load_explicit(sampler_bucket(block), memory_order_relaxed);
}

/* `change` is 1 for a block that has entered the side table, and -1 for one that has left. */
void sampler_count(const void *block, int change);
