/* The floor for any recorder: the cycle counter and the fields, stored in a ring through a cursor
   that stays in a register. An allocation is 32 bytes. Nothing says what type a record has. */
#pragma once

#include "clock.h"

#include <string.h>

/* As large as the default ring of flight mode, with room after it for the record that wraps. */
enum { RING_WORDS = 512 * 1024 / 8, RING_SPARE_WORDS = 16 };

struct recorder {
    uint64_t *ring;
    uint64_t *cursor;
};

static inline void recorder_start(const char *path) { (void)path; }
static inline void recorder_stop(void) {}

static inline struct recorder recorder_for_thread(void) {
    static _Thread_local _Alignas(64) uint64_t words[RING_WORDS + RING_SPARE_WORDS];
    uint64_t *ring = words;
    __asm__ __volatile__("" : "+r"(ring)); /* or the compiler would see that nobody reads it */
    return (struct recorder){ring, ring};
}

#define RECORD(recorder, name, ...)                                                                \
    do {                                                                                           \
        *(recorder)->cursor = clock_cycles();                                                      \
        (recorder)->cursor = store_##name((recorder)->cursor + 1, ##__VA_ARGS__);                  \
        if (__builtin_expect((recorder)->cursor >= (recorder)->ring + RING_WORDS, 0)) {            \
            (recorder)->cursor = (recorder)->ring;                                                 \
        }                                                                                          \
    } while (0)

static inline uint64_t *store_allocate(uint64_t *at, uint64_t pool, uint64_t base, uint64_t size) {
    *at++ = pool;
    *at++ = base;
    *at++ = size;
    return at;
}

static inline uint64_t *store_release(uint64_t *at, uint64_t pool, uint64_t base) {
    *at++ = pool;
    *at++ = base;
    return at;
}

static inline uint64_t *store_copy(uint64_t *at, uint64_t from, uint64_t to, uint64_t size,
                                   uint32_t age, uint32_t promoted) {
    *at++ = from;
    *at++ = to;
    *at++ = size;
    *at++ = age;
    *at++ = promoted;
    return at;
}

static inline uint64_t *store_safepoint(uint64_t *at) { return at; }

static inline uint64_t *store_occupancy(uint64_t *at, uint32_t pool, double share) {
    *at++ = pool;
    memcpy(at++, &share, sizeof share);
    return at;
}

static inline uint64_t *store_resize(uint64_t *at, const char *reason, int64_t change) {
    const size_t length = strlen(reason);
    *at++ = (uint64_t)change;
    memcpy(at, reason, length + 1);
    return at + length / 8 + 1;
}
