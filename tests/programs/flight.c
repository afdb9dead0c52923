/* The flight recorder, in a file and in memory. */
#include "scenario.h"

#include <signal.h>
#include <sys/auxv.h>

TMK_EVENT(note, notes, "Text", (str, copied), (interned, kept), (ptr, place), (i64, change))
TMK_PHASE(minor, TMK_PAUSE, "A pause")

/* Everything that must outlast the steps comes before them. */
SCENARIO(chatter) {
    start();
    tmk_thread_name("mutator");
    tmk_label((void *)16, "nursery");
    const tmk_string kept = tmk_intern("interned early");
    for (int cycle = 0; cycle < 20; cycle++) {
        TMK_BEGIN(minor);
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
        TMK_END(minor);
    }
    emit_steps(0, 0, number_in(arguments[0]));
    TMK_EMIT(note, "copied late", kept, (void *)16, -7);
    if (arguments[1]) {
        tmk_flight_print(STDOUT_FILENO, number_in(arguments[1]));
    }
}

static void print_and_leave(int signal_number) {
    tmk_flight_print(STDOUT_FILENO, 10);
    _exit(signal_number);
}

static void emit_one_late(uint32_t source) { emit_step(source, 99995); }

static void emit_from_two_threads(void) {
    CHECK(tmk_start(&(struct tmk_config){.options = TMK_FLIGHT}) == 0);
    emit_steps(0, 0, 99995);
    run_workers(1, 0, emit_one_late);
    emit_steps(0, 99996, 100000);
}

/* The handler has the smallest stack that programs commonly give one. */
static void catch_crashes(void) {
    const size_t size = getauxval(AT_MINSIGSTKSZ) + 8192;
    static char stack[1 << 16];
    CHECK(size <= sizeof stack);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL);
    const struct sigaction action = {.sa_handler = print_and_leave, .sa_flags = SA_ONSTACK};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}

SCENARIO(aborting) {
    catch_crashes();
    emit_from_two_threads();
    abort();
}

/* The fault is inside the library, as it copies a string. */
SCENARIO(faulting) {
    catch_crashes();
    emit_from_two_threads();
    TMK_EMIT(note, (const char *)(uintptr_t)number_in(arguments[0]), 0, NULL, 0);
}

SCENARIO(trapping) {
    emit_from_two_threads();
    raise(SIGTRAP);
}

static atomic_bool finished;

static void emit_until_finished(uint32_t source) {
    for (uint64_t number = 0; !finished; number++) {
        emit_step(source, number);
    }
}

SCENARIO(printing_under_load) {
    struct worker worker;
    start();
    start_workers(&worker, 1, 0, emit_until_finished);
    for (int round = 0; round < 100; round++) {
        usleep(200);
        tmk_flight_print(STDOUT_FILENO, 100);
    }
    finished = true;
    join_workers(&worker, 1);
}

MAIN(NAMED(chatter), NAMED(aborting), NAMED(faulting), NAMED(trapping), NAMED(printing_under_load))
