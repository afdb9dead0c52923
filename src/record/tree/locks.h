/* A lock in the lowest bit of a word. Signals are not blocked while one is held, so its holder may
   have been stopped, and a thread that has waited for a second gives up. */
#pragma once

#include "record/state.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ONLY_THREAD (__libc_single_threaded != 0)
#else
#define IS_ONLY_THREAD false
#endif

enum { LOCKED = 1 };

/* The lock that has outlasted patience. Nobody waits for it until it has been taken again. */
__attribute__((visibility("hidden"))) extern const uint64_t *tmk_stuck_lock;

bool tmk_await_lock(uint64_t *word);

/* To unlock, store the word without its lowest bit. */
static inline bool lock_word(uint64_t *word) {
    if (IS_ONLY_THREAD && !(*word & LOCKED)) {
        *word |= LOCKED;
        return true;
    }
    if (__atomic_fetch_or(word, LOCKED, __ATOMIC_ACQUIRE) & LOCKED) {
        return tmk_await_lock(word);
    }
    if (LOAD(tmk_stuck_lock) == word) {
        STORE(tmk_stuck_lock, NULL);
    }
    return true;
}
