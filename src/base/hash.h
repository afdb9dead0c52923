/* Hashes 64-bit keys by a random multiplier, so that no file can be made whose keys all collide. */
#pragma once

#include <stdint.h>

extern uint64_t hash_multiplier;

/* Call it before the first hash. Any thread may, and again. */
void hash_prepare(void);

static inline unsigned hash_number(uint64_t key) { return (unsigned)(key * hash_multiplier >> 32); }
