/* Runs whose pages are known in advance. */
#include "scenario.h"

#define HOSTILE "</script><img src=x onerror=alert(1)><!--\x1b[2J\xff"

TMK_PHASE(minor, TMK_PAUSE, "A short pause")
TMK_PHASE(major, TMK_PAUSE, "The long pause")
TMK_PHASE(mark, 0, "Marking")
TMK_PHASE(sweep, 0, "Sweeping")
TMK_GAUGE(queue, u64, HOSTILE)
TMK_COUNTER(barriers, HOSTILE)
TMK_HISTOGRAM(arity, calls, "Arity", 3, 1)
TMK_ALLOCATION_CLASS(thunk, "Thunks")

static void sleep_ms(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000 * 1000}, NULL);
}

static tmk_site allocate(const char *caller, const char *file, const char *type, uint64_t bytes) {
    TMK_CALL(0, tmk_place_in_source(caller, file, 1));
    TMK_CALL(tmk_place_in_source(caller, file, 2), tmk_place_in_source("make", "make.x", 1));
    const tmk_site site = TMK_SITE_ALLOCATE(tmk_place_in_source("make", "make.x", 7),
                                            tmk_object_type_named(type), bytes);
    TMK_RETURN();
    TMK_RETURN();
    return site;
}

/* Five collections, of which the third is by far the longest. In collection N, `parse` has N * 300
   bytes alive, and the other caller 100. */
static void collect_five(const char *name) {
    tmk_thread_name(name);
    const tmk_site first = allocate("parse", "parse.x", "pair", 9000);
    const tmk_site second = allocate(name, name, name, 1000);
    for (uint64_t number = 1; number <= 5; number++) {
        sleep_ms(20);
        tmk_mark(name);
        TMK_ADD(barriers, number * 11);
        TMK_OBSERVE(arity, 1);
        TMK_CLASS_ALLOCATE(thunk, 1, 2, 0);
        if (number == 3) {
            TMK_BEGIN(major);
            TMK_BEGIN(mark);
            sleep_ms(150);
            TMK_END(mark);
        } else {
            TMK_BEGIN(minor);
        }
        TMK_BEGIN(sweep);
        TMK_SET(queue, number * 7);
        TMK_END(sweep);
        TMK_SURVIVED(first, number * 100, true);
        tmk_snapshot_begin(name);
        TMK_SNAPSHOT_ADD(first, number * 300);
        TMK_SNAPSHOT_ADD(second, 100);
        tmk_snapshot_end();
        tmk_collection_record(&(struct tmk_collection){
            .reason = name,
            .heap_bytes = 4096,
            .live_bytes = number * 300 + 100,
            .allocated_bytes = TMK_UNKNOWN,
            .copied_bytes = TMK_UNKNOWN,
            .promoted_bytes = TMK_UNKNOWN,
        });
        if (number == 3) {
            TMK_END(major);
        } else {
            TMK_END(minor);
        }
    }
}

SCENARIO(plain) {
    start();
    collect_five("print");
}

SCENARIO(hostile) {
    start();
    tmk_warning(HOSTILE);
    collect_five(HOSTILE);
}

/* More pauses and sites than a page keeps. One pause is long, and one gauge has a spike. */
SCENARIO(crowded) {
    enum { PAUSES = 60000, SITES = 20000 };
    start();
    for (uint32_t number = 0; number < PAUSES; number++) {
        TMK_BEGIN(minor);
        TMK_SET(queue, number == 12345 ? 1000000 : number % 100);
        if (number == 31234) {
            TMK_BEGIN(mark);
            sleep_ms(200);
            TMK_END(mark);
        }
        TMK_END(minor);
    }
    tmk_snapshot_begin(NULL);
    for (uint32_t line = 1; line <= SITES; line++) {
        const tmk_site site = TMK_SITE_ALLOCATE(tmk_place_in_source("make", "make.x", line), 0, 8);
        TMK_SNAPSHOT_ADD(site, line == 19000 ? 1 << 20 : 8);
    }
    tmk_snapshot_end();
}

SCENARIO(empty) { start(); }

MAIN(NAMED(plain), NAMED(hostile), NAMED(crowded), NAMED(empty))
