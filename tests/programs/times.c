/* Times and order. */
#include "scenario.h"

#include <signal.h>

TMK_EVENT(reading, clock, "The program's own reading of the clock", (u64, ns))

static void emit_readings(uint32_t source) {
    for (int round = 0; round < 50; round++) {
        for (int repeat = 0; repeat < 200; repeat++) {
            TMK_EMIT(reading, now_ns());
        }
        usleep(1000 + 100 * source);
    }
}

SCENARIO(readings) {
    start();
    run_workers(2, 0, emit_readings);
    if (arguments[0]) {
        raise(SIGKILL);
    }
}

/* Long runs of untimed events cross from one buffer to the next. */
SCENARIO(untimed) {
    start();
    for (uint64_t number = 0; number < 60000; number++) {
        if (number < 1000 ? number % 3 == 1 : number % 25000 == 0) {
            emit_step(0, number);
        } else {
            TMK_EMIT_UNTIMED(step, 0, number, seal_of(0, number));
        }
    }
}

static pthread_barrier_t turn;

static void take_turns(uint32_t source) {
    for (uint64_t number = 0; number < 600; number++) {
        if (number % 3 == source) {
            emit_step(0, number);
        }
        pthread_barrier_wait(&turn);
    }
}

SCENARIO(turns) {
    start();
    pthread_barrier_init(&turn, NULL, 3);
    run_workers(3, 0, take_turns);
}

/* Prints how long the bracket took at most. The events inside it fill several buffers. */
SCENARIO(overhead) {
    start();
    emit_step(0, 0);
    tmk_overhead_end();
    const uint64_t before = now_ns();
    tmk_overhead_begin();
    usleep(20000);
    for (uint64_t number = 1; number < 60000; number++) {
        emit_step(0, number);
    }
    tmk_overhead_end();
    printf("%llu\n", (unsigned long long)(now_ns() - before));
}

MAIN(NAMED(readings), NAMED(untimed), NAMED(turns), NAMED(overhead))
