/* A host that uses every part of the recorder, while the system refuses it. */
#include "failing_calls.h"

TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_COUNTER(ticks, "A counter")

/* Each is enough to outgrow the first memory that the recorder takes for it. */
enum { STEPS = 10000, LABELS = 70, POINTS = 200, DEPTH = 1100, BLOCKS = 300 };

static void name_things(void) {
    static char labelled[LABELS];
    char text[4000];
    memset(text, 'x', sizeof text);
    text[sizeof text - 1] = 0;
    for (int index = 0; index < LABELS; index++) {
        text[0] = (char)('0' + index);
        tmk_label(&labelled[index], text);
    }
    tmk_thread_name("worker");
}

static void call(void) {
    const tmk_place wide = tmk_place_in_source("wide", "host", 1);
    const tmk_place deep = tmk_place_in_source("deep", "host", 2);
    for (uint32_t line = 0; line < POINTS; line++) {
        TMK_CALL(tmk_place_in_source("main", "host", 10 + line), wide);
        TMK_RETURN();
    }
    for (int depth = 0; depth < DEPTH; depth++) {
        TMK_CALL(deep, deep);
    }
    for (int depth = 0; depth < DEPTH; depth++) {
        TMK_RETURN();
    }
    TMK_CODE_ENTER(tmk_code_register(tmk_place_in_code((uintptr_t)&call)));
}

static void collect(void) {
    static char heap[BLOCKS][64];
    const tmk_place place = tmk_place_in_source("allocate", "host", 3);
    tmk_site site = 0;
    for (int index = 0; index < BLOCKS; index++) {
        site = TMK_SITE_ALLOCATE(place, 0, sizeof *heap);
        tmk_block_allocated(heap[index], site, sizeof *heap);
    }
    TMK_BEGIN(minor);
    tmk_blocks_snapshot("table");
    tmk_snapshot_begin("walk");
    TMK_SNAPSHOT_ADD(site, 7);
    tmk_snapshot_end();
    TMK_SURVIVED(site, 5, false);
    tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    TMK_END(minor);
    for (int index = 0; index < BLOCKS; index++) {
        tmk_block_freed(heap[index]);
    }
}

/* No call may change errno, so one check at the end finds any that does. */
static void work(uint32_t source) {
    errno = EDOM;
    TMK_ADD(ticks, 3);
    name_things();
    emit_steps(source, 0, STEPS / 2);
    call();
    tmk_flush();
    collect();
    emit_steps(source, STEPS / 2, STEPS);
    CHECK(errno == EDOM);
}

static void stop(void) {
    errno = EDOM;
    tmk_stop();
    CHECK(errno == EDOM);
    tell_calls();
}

/* The parent works twice, once on another thread, and the child once. */
SCENARIO(everything) {
    errno = EDOM;
    const int error = tmk_start(NULL);
    CHECK(errno == EDOM);
    tell("error", (uint64_t)error);
    tell("pid", (uint64_t)getpid());
    work(0);
    const pid_t child = fork();
    if (child == 0) {
        CHECK(errno == EDOM);
        work(1);
        stop();
        _exit(0);
    }
    await_success(child);
    is_exempt = true;
    run_workers(1, 2, work);
    is_exempt = false;
    stop();
}

MAIN(NAMED(everything))
