/* The events that every recorder is given. Include it after a recorder, which defines
   `struct recorder` and RECORD(recorder, name, fields...). Every run makes the same sequence. */
#pragma once

#include "clock.h"
#include "tail.h"

#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { POOL_COUNT = 4, PATH_LENGTH = 8 };

enum type { ALLOCATE, RELEASE, COPY, SAFEPOINT, OCCUPANCY, RESIZE };

struct heap {
    uint64_t random;
    uint64_t *next; /* each pool's next address; apart, so that `random` can stay in a register */
};

static inline struct heap heap_create(uint64_t next[POOL_COUNT]) {
    for (uint64_t index = 0; index < POOL_COUNT; index++) {
        next[index] = 0x7f3a40000000 + (index << 32);
    }
    return (struct heap){.random = 1, .next = next};
}

/* A linear congruential generator, of which only the high half is good. */
ALWAYS_INLINE uint32_t heap_random(struct heap *heap) {
    heap->random = heap->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(heap->random >> 32);
}

ALWAYS_INLINE uint64_t pool_address(uint32_t pool) { return 0x55d0c8e412a0 + 0x140 * pool; }

ALWAYS_INLINE uint64_t heap_take(struct heap *heap, uint32_t pool, uint64_t size) {
    const uint64_t base = heap->next[pool];
    heap->next[pool] = base + size;
    return base;
}

/* With a `tail`, the emit is timed by itself. */
ALWAYS_INLINE void emit_event(struct recorder *recorder, struct heap *heap, enum type type,
                              struct tail *tail) {
    static const char *const reasons[] = {"nursery full", "explicit", "large object", "idle"};
    const uint32_t bits = heap_random(heap);
    const uint32_t pool = bits >> 30;
    const uint64_t size = 16 + 8 * (bits >> 26 & 15);
    const uint64_t recent = heap->next[pool] - 8 * (bits & 0xffff);
    const uint32_t target = type == COPY ? (pool + 1) % POOL_COUNT : pool;
    const uint64_t base = type == ALLOCATE || type == COPY ? heap_take(heap, target, size) : 0;
    const uint64_t before = tail ? clock_cycles() : 0;
    switch (type) {
    case ALLOCATE:
        RECORD(recorder, allocate, pool_address(pool), base, size);
        break;
    case RELEASE:
        RECORD(recorder, release, pool_address(pool), recent);
        break;
    case COPY:
        RECORD(recorder, copy, recent, base, size, bits >> 16 & 7, bits >> 19 & 1);
        break;
    case SAFEPOINT:
        RECORD(recorder, safepoint);
        break;
    case OCCUPANCY:
        RECORD(recorder, occupancy, pool, (bits & 0xffff) / 65535.0);
        break;
    case RESIZE:
        RECORD(recorder, resize, reasons[bits >> 16 & 3], 4096 * ((int64_t)(bits & 255) - 128));
        break;
    }
    if (tail) {
        tail_add(tail, clock_cycles() - before);
    }
}

/* The mix is a random walk over four straight paths, as a runtime's is over its own code. A random
   type for every event would cost a mispredicted branch each, which is as much as recording it. */
ALWAYS_INLINE void emit_path(struct recorder *recorder, struct heap *heap, int path,
                             struct tail *tail) {
    static const enum type paths[4][PATH_LENGTH] = {
        {ALLOCATE, ALLOCATE, ALLOCATE, RELEASE, ALLOCATE, ALLOCATE, SAFEPOINT, ALLOCATE},
        {ALLOCATE, RELEASE, ALLOCATE, RELEASE, ALLOCATE, RELEASE, OCCUPANCY, ALLOCATE},
        {SAFEPOINT, COPY, COPY, ALLOCATE, COPY, RELEASE, COPY, OCCUPANCY},
        {ALLOCATE, RESIZE, ALLOCATE, ALLOCATE, COPY, ALLOCATE, RELEASE, ALLOCATE},
    };
#pragma GCC unroll 8
    for (int step = 0; step < PATH_LENGTH; step++) {
        emit_event(recorder, heap, paths[path][step], tail);
    }
}

/* `count` is a multiple of PATH_LENGTH. */
ALWAYS_INLINE void emit_events(bool mixed, uint64_t count, struct tail *tail) {
    uint64_t next[POOL_COUNT];
    struct heap heap = heap_create(next);
    struct recorder recorder = recorder_for_thread();
    if (!mixed) {
        for (; count > 0; count--) {
            emit_event(&recorder, &heap, ALLOCATE, tail);
        }
    }
    for (; count > 0; count -= PATH_LENGTH) {
        switch (heap_random(&heap) >> 30) {
        case 0:
            emit_path(&recorder, &heap, 0, tail);
            break;
        case 1:
            emit_path(&recorder, &heap, 1, tail);
            break;
        case 2:
            emit_path(&recorder, &heap, 2, tail);
            break;
        default:
            emit_path(&recorder, &heap, 3, tail);
        }
    }
}
