#include "record/tree/locks.h"

#include "record/os.h"

#include <sched.h>

#define LOCK_PATIENCE_NS UINT64_C(1000000000)

const uint64_t *tmk_stuck_lock;

bool tmk_await_lock(uint64_t *word) {
    uint64_t deadline = 0;
    for (unsigned attempt = 0; __atomic_fetch_or(word, LOCKED, __ATOMIC_ACQUIRE) & LOCKED;) {
        while (LOAD(*word) & LOCKED) {
            if (++attempt < 1000) {
                continue;
            }
            const uint64_t now = tmk_os_nanoseconds(CLOCK_MONOTONIC);
            deadline = deadline ? deadline : now + LOCK_PATIENCE_NS;
            if (now > deadline || LOAD(tmk_stuck_lock) == word) {
                STORE(tmk_stuck_lock, word);
                return false;
            }
            sched_yield();
        }
    }
    return true;
}
