/* No recorder: the cost of making the data. */
#pragma once

#include <stdint.h>

struct recorder {};

static inline void recorder_start(const char *path) { (void)path; }
static inline struct recorder recorder_for_thread(void) { return (struct recorder){}; }
static inline void recorder_stop(void) {}

#define RECORD(recorder, name, ...) ((void)(recorder), use_##name(__VA_ARGS__))

/* The comments differ, so that the compiler cannot merge two events and drop their branch. */
static inline void use_allocate(uint64_t pool, uint64_t base, uint64_t size) {
    __asm__ __volatile__("/* allocate */" : : "r"(pool), "r"(base), "r"(size));
}

static inline void use_release(uint64_t pool, uint64_t base) {
    __asm__ __volatile__("/* release */" : : "r"(pool), "r"(base));
}

static inline void use_copy(uint64_t from, uint64_t to, uint64_t size, uint32_t age,
                            uint32_t promoted) {
    __asm__ __volatile__("/* copy */" : : "r"(from), "r"(to), "r"(size), "r"(age), "r"(promoted));
}

static inline void use_safepoint(void) { __asm__ __volatile__("/* safepoint */"); }

static inline void use_occupancy(uint32_t pool, double share) {
    __asm__ __volatile__("/* occupancy */" : : "r"(pool), "r"(share));
}

static inline void use_resize(const char *reason, int64_t change) {
    __asm__ __volatile__("/* resize */" : : "r"(reason), "r"(change));
}
