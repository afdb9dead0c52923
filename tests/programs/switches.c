/* Kinds, pausing, levels, and when arguments are evaluated. */
#include "scenario.h"

TMK_EVENT(seg_alloc, seg, "Of one kind", (u32, value))
TMK_EVENT(segment_free, segment, "Of a kind whose name starts the same", (u32, value))
TMK_PHASE(minor, TMK_PAUSE, "A phase")
TMK_GAUGE(heap_size, bytes, "A gauge")
TMK_COUNTER(ticks, "A counter")

SCENARIO(one_of_each) {
    start();
    TMK_EMIT(seg_alloc, 1);
    TMK_EMIT(segment_free, 1);
    TMK_BEGIN(minor);
    tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    TMK_END(minor);
    TMK_SET(heap_size, 1);
    TMK_TICK(ticks);
    tmk_mark("a mark");
}

SCENARIO(at_run_time) {
    CHECK(tmk_start(&(struct tmk_config){.kinds = "segment"}) == 0);
    CHECK(!tmk_kind_is_set("seg") && tmk_kind_is_set("segment") && !TMK_ENABLED(seg_alloc));
    TMK_EMIT(seg_alloc, 0);
    tmk_kind_set("seg");
    CHECK(tmk_kind_is_set("seg") && TMK_ENABLED(seg_alloc) && !TMK_ENABLED(minor));
    TMK_EMIT(seg_alloc, 1);
    tmk_kind_clear("seg");
    CHECK(!tmk_kind_is_set("seg") && tmk_kind_is_set("segment"));
    TMK_EMIT(seg_alloc, 2);
    tmk_kind_set("all");
    CHECK(TMK_ENABLED(minor) && TMK_ENABLED(heap_size) && TMK_ENABLED(ticks));
    TMK_EMIT(seg_alloc, 3);
    tmk_kind_clear("all");
    CHECK(!tmk_kind_is_set("segment") && !TMK_ENABLED(ticks));
    TMK_EMIT(seg_alloc, 4);
}

SCENARIO(pausing) {
    start();
    TMK_EMIT(seg_alloc, 0);
    tmk_pause();
    tmk_pause();
    CHECK(tmk_kind_is_set("seg") && !TMK_ENABLED(seg_alloc));
    TMK_EMIT(seg_alloc, 1);
    TMK_ADD(ticks, 100);
    tmk_kind_clear("segment");
    tmk_kind_set("seg");
    TMK_EMIT(seg_alloc, 2);
    tmk_resume();
    TMK_EMIT(seg_alloc, 3);
    TMK_EMIT(segment_free, 3);
    TMK_TICK(ticks);
}

static unsigned evaluations_of_six_sites(void) {
    unsigned count = 0;
    TMK_EMIT(seg_alloc, ++count);
    TMK_EMIT_UNTIMED(seg_alloc, ++count);
    TMK_EMIT_CRITICAL(seg_alloc, ++count);
    TMK_SET(heap_size, ++count);
    TMK_ADD(ticks, ++count);
    TMK_ALLOCATION(++count);
    return count;
}

SCENARIO(evaluation) {
    tell("before", evaluations_of_six_sites());
    start();
    tell("first", evaluations_of_six_sites());
    tell("again", evaluations_of_six_sites());
    tmk_pause();
    tell("paused", evaluations_of_six_sites());
    tmk_resume();
    tmk_kind_clear("all");
    tell("cleared", evaluations_of_six_sites());
    tmk_kind_set("all");
    tmk_stop();
    tell("after", evaluations_of_six_sites());
}

static void flip_one_kind(uint32_t source) {
    const char *kind = source == 0 ? "seg" : "segment";
    for (int round = 0; round < 2000; round++) {
        tmk_kind_clear(kind);
        CHECK(!tmk_kind_is_set(kind));
        tmk_kind_set(kind);
        CHECK(tmk_kind_is_set(kind));
    }
}

SCENARIO(from_two_threads) {
    struct worker workers[2];
    start();
    start_workers(workers, 2, 0, flip_one_kind);
    emit_steps(0, 0, 20000);
    join_workers(workers, 2);
    CHECK(TMK_ENABLED(seg_alloc) && TMK_ENABLED(segment_free));
}

MAIN(NAMED(one_of_each), NAMED(at_run_time), NAMED(pausing), NAMED(evaluation),
     NAMED(from_two_threads))
