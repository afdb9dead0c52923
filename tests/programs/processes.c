/* Sudden death, fork and exec. */
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

TMK_EVENT(named, names, "An interned string", (interned, text))
TMK_COUNTER(ticks, "A counter")

/* For each source, how many emits have returned. The test maps the same file. */
static atomic_ullong *returned;

static void emit_for_ever(uint32_t source) {
    for (uint64_t number = 0; number < 100000; number++) {
        emit_step(source, number);
        atomic_store_explicit(&returned[source], number + 1, memory_order_release);
        if (number % 2000 == 0) {
            usleep(1);
        }
    }
    pause();
}

SCENARIO(until_killed) {
    returned = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, open(arguments[0], O_RDWR), 0);
    CHECK(returned != MAP_FAILED);
    signal(SIGSEGV, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    start();
    run_workers(2, 0, emit_for_ever);
}

/* The parent is source 0, and the child source 1. */
SCENARIO(forking) {
    start();
    const tmk_string inherited = tmk_intern("from the parent");
    tmk_warning("A caveat for both.");
    emit_steps(0, 0, 100);
    TMK_ADD(ticks, 100);
    const pid_t child = strcmp(arguments[0], "_Fork") == 0 ? _Fork() : fork();
    if (child == 0) {
        emit_steps(1, 0, 20000);
        TMK_EMIT(named, inherited);
        TMK_ADD(ticks, 7);
        exit(0);
    }
    tell("child", (uint64_t)child);
    emit_steps(0, 100, 20000);
    await_success(child);
    emit_steps(0, 20000, 20100);
}

SCENARIO(after_exec) {
    start();
    emit_steps(1, 0, 50);
}

SCENARIO(forking_to_exec) {
    start();
    emit_steps(0, 0, 100);
    const pid_t child = fork();
    if (child == 0) {
        execv(arguments[0], arguments);
        _exit(1);
    }
    await_success(child);
    emit_steps(0, 100, 200);
}

SCENARIO(replacing_itself) {
    start();
    emit_steps(0, 0, 200);
    CHECK(execv(arguments[0], arguments) == 0);
}

static atomic_bool finished;

static void keep_the_library_busy(uint32_t source) {
    uint64_t number = 0;
    for (; number == 0 || (!finished && number < 40000); number += 100) {
        emit_steps(source, number, number + 100);
        tmk_label(&number, "busy");
        tmk_kind_set("steps");
        CHECK(tmk_flush() == 0);
    }
    tell("emitted", number);
}

SCENARIO(forking_under_load) {
    struct worker worker;
    start();
    start_workers(&worker, 1, 0, keep_the_library_busy);
    for (uint32_t source = 1; source <= 10; source++) {
        const pid_t child = fork();
        if (child == 0) {
            emit_steps(source, 0, 10);
            CHECK(tmk_flush() == 0);
            tmk_stop();
            _exit(0);
        }
        await_success(child);
    }
    finished = true;
    join_workers(&worker, 1);
}

MAIN(NAMED(until_killed), NAMED(forking), NAMED(after_exec), NAMED(forking_to_exec),
     NAMED(replacing_itself), NAMED(forking_under_load))
