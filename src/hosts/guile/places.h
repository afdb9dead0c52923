/* The place of each address in bytecode, from a cache that all threads share without a lock. */
#pragma once

#include <stdatomic.h>
#include <tickmark.h>

enum { CACHE_BITS = 15, PLACE_BITS = 19 };

/* An entry is the number of an instruction's word, and then its place. Pairs of entries share a
   hash. It lies outside the collector's roots. */
__attribute__((visibility("hidden"))) extern _Atomic uint64_t *_Atomic place_cache;

/* False if memory has run out. The rest need it to have succeeded. */
bool places_prepare(void);

/* Whether Guile 3.0 has loaded any compiled code, as it does before it runs a program. */
bool guile_is_loaded(void);

tmk_place place_learn(uintptr_t address);

static inline _Atomic uint64_t *place_entries(uintptr_t address) {
    return &place_cache[2 * (address * UINT64_C(0x9e3779b97f4a7c15) >> (65 - CACHE_BITS))];
}

static inline uint64_t place_key(uintptr_t address) { return (uint64_t)address / 4 << PLACE_BITS; }

/* 0 for code with no source, such as a primitive's. */
static inline tmk_place place_at(uintptr_t address) {
    const _Atomic uint64_t *entries = place_entries(address);
    for (size_t way = 0; way < 2; way++) {
        const uint64_t place = entries[way] ^ place_key(address);
        if (__builtin_expect(place >> PLACE_BITS == 0, 1))
            return (tmk_place)place;
    }
    return place_learn(address);
}
