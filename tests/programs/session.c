/* Starting, stopping and flushing, and where a trace goes. */
#include "scenario.h"

#include <fcntl.h>

TMK_COUNTER(ticks, "A counter")

static atomic_ullong taken_bytes;
static atomic_int calls_under_way;
static uint64_t byte_limit = UINT64_MAX;

static int write_out(void *context, const void *bytes, size_t size) {
    CHECK(atomic_fetch_add(&calls_under_way, 1) == 0);
    const bool fits = taken_bytes + size <= byte_limit;
    if (fits) {
        CHECK(write(*(int *)context, bytes, size) == (ssize_t)size);
        taken_bytes += size;
    }
    calls_under_way--;
    return fits ? 0 : EDQUOT;
}

static void start_with_callback(const char *path) {
    static int descriptor;
    descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    CHECK(tmk_start(&(struct tmk_config){.output = write_out, .context = &descriptor}) == 0);
}

static void emit_many(uint32_t source) { emit_steps(source, 0, 20000); }

SCENARIO(three_threads) {
    tell("pid", (uint64_t)getpid());
    start();
    run_workers(3, 0, emit_many);
}

SCENARIO(nowhere) {
    start();
    CHECK(!TMK_ENABLED(step));
    emit_step(0, 0);
    tmk_mark("unheard");
    CHECK(tmk_flush() == 0);
    tmk_stop();
}

SCENARIO(refused) {
    tell("error", (uint64_t)tmk_start(&(struct tmk_config){.path = arguments[0]}));
    CHECK(!TMK_ENABLED(step));
    CHECK(tmk_start(&(struct tmk_config){.reserved = {1}}) == EINVAL);
    start();
    emit_step(0, 0);
    tmk_stop();
    CHECK(!TMK_ENABLED(step));
}

SCENARIO(nesting) {
    tmk_stop();
    emit_step(1, 0);
    start();
    emit_step(0, 0);
    CHECK(tmk_start(&(struct tmk_config){.path = arguments[0], .kinds = "none"}) == 0);
    emit_step(0, 1);
    tmk_stop();
    emit_step(0, 2);
    tmk_stop();
    emit_step(0, 3);
    _exit(0);
}

static pthread_barrier_t turn;

static void emit_in_two_sessions(uint32_t source) {
    for (uint64_t session = 0; session < 2; session++) {
        pthread_barrier_wait(&turn);
        emit_steps(source, 0, 100 + session);
        TMK_ADD(ticks, 100 + session);
        pthread_barrier_wait(&turn);
    }
}

SCENARIO(restart) {
    struct worker worker;
    pthread_barrier_init(&turn, NULL, 2);
    start_workers(&worker, 1, 1, emit_in_two_sessions);
    for (uint64_t session = 0; session < 2; session++) {
        CHECK(tmk_start(&(struct tmk_config){.path = arguments[session]}) == 0);
        pthread_barrier_wait(&turn);
        emit_steps(0, 0, 10 + session);
        TMK_ADD(ticks, 10 + session);
        pthread_barrier_wait(&turn);
        tmk_stop();
    }
    join_workers(&worker, 1);
}

static atomic_bool finished;
static atomic_ullong returned;

static void emit_until_finished(uint32_t source) {
    for (uint64_t number = 0; !finished; number++) {
        emit_step(source, number);
        TMK_TICK(ticks);
        returned++;
        if (number % 256 == 0) {
            usleep(20);
        }
    }
}

SCENARIO(exit_under_load) {
    static struct worker worker;
    start();
    start_workers(&worker, 1, 0, emit_until_finished);
    while (returned < 20000) {
        usleep(100);
    }
    tell("returned", returned);
}

SCENARIO(restarts_under_load) {
    struct worker workers[3];
    start_workers(workers, 3, 0, emit_until_finished);
    for (; *arguments; arguments++) {
        CHECK(tmk_start(&(struct tmk_config){.path = *arguments}) == 0);
        for (const uint64_t before = returned; returned < before + 2000;) {
            usleep(50);
        }
        tmk_stop();
    }
    finished = true;
    join_workers(workers, 3);
}

static void emit_and_flush(uint32_t source) {
    for (uint64_t first = 0; first < 20000; first += 500) {
        emit_steps(source, first, first + 500);
        CHECK(tmk_flush() == 0);
    }
}

SCENARIO(flushes_under_load) {
    struct worker workers[2];
    start();
    start_workers(workers, 2, 0, emit_and_flush);
    emit_many(2);
    join_workers(workers, 2);
}

static void emit_and_idle(uint32_t source) {
    emit_steps(source, 0, 7);
    pthread_barrier_wait(&turn);
    pause();
}

SCENARIO(flush_and_vanish) {
    struct worker worker;
    pthread_barrier_init(&turn, NULL, 2);
    start_with_callback(arguments[0]);
    start_workers(&worker, 1, 1, emit_and_idle);
    emit_steps(0, 0, 5);
    pthread_barrier_wait(&turn);
    CHECK(tmk_flush() == 0);
    _exit(0);
}

SCENARIO(callback) {
    start_with_callback(arguments[0]);
    run_workers(3, 0, emit_many);
}

SCENARIO(failing_callback) {
    byte_limit = 200000;
    start_with_callback(arguments[0]);
    emit_steps(0, 0, 200000);
    CHECK(tmk_flush() == EDQUOT);
}

static void emit_at_exit(void) { emit_step(0, 1); }

SCENARIO(exit_handler) {
    start();
    atexit(emit_at_exit);
    emit_step(0, 0);
}

MAIN(NAMED(three_threads), NAMED(nowhere), NAMED(refused), NAMED(nesting), NAMED(restart),
     NAMED(exit_under_load), NAMED(restarts_under_load), NAMED(flushes_under_load),
     NAMED(flush_and_vanish), NAMED(callback), NAMED(failing_callback), NAMED(exit_handler))
