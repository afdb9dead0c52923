/* A loop that counts, with tickmark's counters or, under -DPLAIN, with global variables.

   usage: ticks one|mix COUNT. Prints the nanoseconds of a round, and what the counters should sum
   to. The mix is what a machine counts: eight counters, of which two add a varying amount. */
#include "clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PLAIN
#define TMK_LEVEL 0
#define COUNTER(name) uint64_t name;
#define ADD(name, amount) ((name) += (amount))
#else
#define COUNTER(name) TMK_COUNTER(name, "")
#define ADD(name, amount) TMK_ADD(name, amount)
#endif

#include <tickmark.h>

COUNTER(checks)
COUNTER(words)
COUNTER(thunks)
COUNTER(payload)
COUNTER(entries)
COUNTER(frames)
COUNTER(updates)
COUNTER(returns)

/* Stands for the rest of a machine, so that no count is kept in a register or merged. */
#define OTHER_WORK() __asm__ __volatile__("" ::: "memory")

__attribute__((noinline)) static uint64_t one(uint64_t count) {
    for (uint64_t round = 0; round < count; round++) {
        ADD(entries, 1);
        OTHER_WORK();
    }
    return count;
}

__attribute__((noinline)) static uint64_t mix(uint64_t count) {
    uint64_t sizes = 0;
    for (uint64_t round = 0; round < count; round++) {
        const uint64_t size = round % 8;
        ADD(checks, 1);
        ADD(words, size + 1);
        ADD(thunks, 1);
        ADD(payload, size);
        ADD(entries, 1);
        ADD(frames, 1);
        ADD(updates, 1);
        ADD(returns, 1);
        OTHER_WORK();
        sizes += size;
    }
    return 7 * count + 2 * sizes;
}

int main(int count, char **arguments) {
    if (count != 3 || tmk_start(NULL) != 0) {
        return 2;
    }
    const uint64_t rounds = strtoull(arguments[2], NULL, 10);
    const uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t sum = strcmp(arguments[1], "mix") == 0 ? mix(rounds) : one(rounds);
    const uint64_t time = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    printf("%f %" PRIu64 "\n", (double)time / (double)rounds, sum);
    return 0;
}
