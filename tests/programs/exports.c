/* All that is hard to export. Link it statically, with --wrap=tmk_os_thread_id. */
#include "scenario.h"

#include <math.h>
#include <signal.h>

TMK_EVENT(keywords, data, "Words of CTF", (u64, event), (u64, integer), (u64, stream), (u64, align),
          (u64, string), (u64, Bool), (u64, _), (u64, _align), (u64, _thread), (u64, thread),
          (u64, größe))
TMK_EVENT(mixed, data, "Each type", (u64, large), (i64, whole), (f64, real), (bool, truth),
          (enum(white, grey), colour), (str, text), (ptr, pool), (u32, pool_label))
TMK_EVENT(collection, data, "Named as a record of tickmark's own is")
TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_PHASE(roots, 0, "A milestone")
TMK_PHASE(copy, 0, "A milestone")
TMK_PHASE(forgotten, 0, "Never ended")
TMK_PHASE(marking, TMK_CONCURRENT, "Overlaps itself")
TMK_GAUGE(heap_size, bytes, "A size")
TMK_GAUGE(balance, i64, "A signed number")
TMK_GAUGE(load, f64, "A real")
TMK_GAUGE(huge, u64, "Past a signed number")
TMK_COUNTER(ticks, "Sampled at each collection")

enum { REUSED_ID = 4242 };

static _Thread_local bool has_reused_id;

uint32_t real_thread_id(void) __asm__("__real_tmk_os_thread_id");
uint32_t wrapped_thread_id(void) __asm__("__wrap_tmk_os_thread_id");

/* The system would take millions of threads to use an id twice. */
uint32_t wrapped_thread_id(void) { return has_reused_id ? REUSED_ID : real_thread_id(); }

static void collect(void) {
    struct tmk_collection figures = TMK_COLLECTION_INIT;
    TMK_BEGIN(minor);
    TMK_NEXT(roots);
    TMK_EMIT_UNTIMED(collection);
    TMK_NEXT(copy);
    TMK_END(minor);
    TMK_ADD(ticks, 5);
    figures.live_bytes = 100;
    tmk_collection_record(&figures);
    TMK_SET(heap_size, 4096);
}

static void work(uint32_t source) {
    has_reused_id = true;
    tmk_thread_name("unfinished name");
    collect();
    tmk_thread_name(source ? "second \"\\\xff" : "first");
    TMK_END(marking);
    TMK_BEGIN(forgotten);
}

static void emit_values(void) {
    char long_text[TMK_STRING_LIMIT + 10] = {0};
    memset(long_text, 'x', sizeof long_text - 1);
    TMK_EMIT(keywords, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    TMK_EMIT(mixed, 0, INT64_MIN, 0.25, true, 1, "q\"\\\n\x1b[2J \xff é", (void *)16, 1);
    tmk_label((void *)16, "nurs\xffry");
    TMK_EMIT(mixed, INT64_MAX, -1, -1.5, false, 7, NULL, (void *)16, 2);
    tmk_label((void *)16, NULL);
    TMK_EMIT(mixed, UINT64_MAX, 1, INFINITY, false, 0, long_text, (void *)16, 3);
    for (unsigned bits = 0; bits < 64; bits++) {
        emit_step(bits, UINT64_C(1) << bits);
    }
    TMK_SET(balance, -5);
    TMK_SET(load, 0.25);
    TMK_SET(huge, UINT64_C(1) << 63);
    tmk_mark("halfway");
}

/* It is killed in a pause. */
SCENARIO(awkward) {
    start();
    emit_values();
    TMK_BEGIN(marking);
    TMK_BEGIN(marking);
    collect();
    run_workers(1, 0, work);
    TMK_BEGIN(marking);
    run_workers(1, 1, work);
    TMK_END(marking);
    TMK_END(copy);
    TMK_BEGIN(minor);
    TMK_BEGIN(forgotten);
    collect();
    TMK_END(minor);
    TMK_BEGIN(minor);
    tmk_pause();
    tmk_resume();
    TMK_END(minor);
    TMK_BEGIN(minor);
    collect();
    raise(SIGKILL);
}

SCENARIO(many) {
    start();
    for (uint64_t round = 0; round < number_in(arguments[0]); round++) {
        collect();
        emit_steps(0, 100 * round, 100 * round + 100);
        CHECK(round % 10 || tmk_flush() == 0);
    }
}

SCENARIO(not_a_number) {
    start();
    TMK_SET(load, NAN);
}

SCENARIO(odd_functions) {
    const char *names[] = {"#semi;colon", "new\nline\x1b[2J", "bad\xff", "ends in 12"};
    start();
    for (uint32_t index = 0; index < LENGTH(names); index++) {
        TMK_CALL(0, tmk_place_in_source(names[index], "odd.x", 1));
    }
    TMK_SITE_ALLOCATE(tmk_place_in_source(names[3], "odd.x", 2), 0, 48);
}

SCENARIO(only_names) {
    start();
    tmk_thread_name("idle");
}

MAIN(NAMED(awkward), NAMED(many), NAMED(not_a_number), NAMED(odd_functions), NAMED(only_names))
