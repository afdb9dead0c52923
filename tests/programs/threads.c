/* Threads that come and go. */
#include "scenario.h"

TMK_COUNTER(ticks, "A counter")

static uint64_t mapped_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return number_in(line) * (uint64_t)getpagesize();
}

static void emit_a_few(uint32_t source) {
    emit_steps(source, 0, 3);
    TMK_TICK(ticks);
}

SCENARIO(short_lived) {
    const uint64_t count = number_in(arguments[0]);
    start();
    for (uint32_t first = 0; first < count; first += 4) {
        if (first == count / 10) {
            tell("early", mapped_bytes());
        }
        run_workers(4, first, emit_a_few);
    }
    tell("late", mapped_bytes());
}

static pthread_barrier_t all_alive;

static void emit_and_meet(uint32_t source) {
    emit_a_few(source);
    pthread_barrier_wait(&all_alive);
}

SCENARIO(crowd) {
    static struct worker workers[200];
    pthread_barrier_init(&all_alive, NULL, LENGTH(workers));
    start();
    start_workers(workers, LENGTH(workers), 0, emit_and_meet);
    join_workers(workers, LENGTH(workers));
}

static void outlive_main(uint32_t source) {
    usleep(20000);
    emit_steps(source, 0, 20000);
}

SCENARIO(main_leaves_first) {
    static struct worker worker;
    start();
    emit_steps(0, 0, 20000);
    start_workers(&worker, number_in(arguments[0]), 1, outlive_main);
    pthread_exit(NULL);
}

/* The request is pending throughout, so any cancellation point in the library would act on it. */
static void emit_while_cancelled(uint32_t source) {
    pthread_cancel(pthread_self());
    emit_steps(source, 0, 50000);
    tmk_label(&source, "a stack");
    tmk_thread_name("cancelled");
    CHECK(tmk_flush() == 0);
    emit_step(source, 50000);
    pthread_testcancel();
    emit_step(source, 50001);
}

SCENARIO(cancelled) {
    start();
    run_workers(1, 1, emit_while_cancelled);
    emit_step(0, 0);
    CHECK(tmk_flush() == 0);
}

static pthread_key_t key;
static _Thread_local uint64_t farewells;

/* Asks to be called again, so that it runs both before and after the library's own. */
static void say_farewell(void *value) {
    emit_step((uint32_t)(uintptr_t)value, ++farewells);
    TMK_TICK(ticks);
    if (farewells < 3) {
        pthread_setspecific(key, value);
    }
}

static void set_key(uint32_t source) {
    emit_step(source, 0);
    pthread_setspecific(key, (void *)(uintptr_t)source);
}

SCENARIO(destructors) {
    start();
    pthread_key_create(&key, say_farewell);
    for (uint32_t first = 1; first <= 20; first += 4) {
        run_workers(4, first, set_key);
    }
}

MAIN(NAMED(short_lived), NAMED(crowd), NAMED(main_leaves_first), NAMED(cancelled),
     NAMED(destructors))
