/* Counters, size buckets, collections and phases. */
#include "scenario.h"

#include <signal.h>

TMK_COUNTER(ticks, "Ticked")
TMK_COUNTER(words, "Added to")
TMK_PHASE(major, TMK_PAUSE, "A pause")
TMK_PHASE(minor, TMK_PAUSE, "A pause that is always in order")
TMK_PHASE(marking, 0, "A milestone")
TMK_PHASE(sweeping, 0, "Another")
TMK_PHASE(background, TMK_CONCURRENT, "Ended by another thread")

static void count(uint32_t source) {
    for (uint64_t size = 0; size < 5000; size++) {
        TMK_TICK(ticks);
        TMK_ADD(words, (size << 20) + source);
        TMK_ALLOCATION(size);
    }
}

/* Twelve threads that have exited, and one that has not. */
SCENARIO(counting) {
    start();
    for (uint32_t first = 0; first < 12; first += 4) {
        run_workers(4, first, count);
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    }
    count(12);
    if (arguments[0]) {
        raise(SIGKILL);
    }
}

SCENARIO(allocating) {
    start();
    for (; *arguments; arguments++) {
        TMK_ALLOCATION(number_in(*arguments));
    }
}

static void end_background(uint32_t source) {
    (void)source;
    TMK_END(background);
}

SCENARIO(collecting) {
    start();
    TMK_BEGIN(background);
    for (uint64_t cycle = 1; cycle <= 3; cycle++) {
        TMK_BEGIN(major);
        TMK_BEGIN(tmk_stop_threads);
        TMK_END(tmk_stop_threads);
        TMK_NEXT(marking);
        TMK_NEXT(sweeping);
        struct tmk_collection collection = TMK_COLLECTION_INIT;
        collection.reason = "nursery full";
        collection.live_bytes = 1000 * cycle;
        collection.copied_bytes = 10 * cycle;
        tmk_collection_record(&collection);
        TMK_END(major);
    }
    run_workers(1, 0, end_background);
}

static void pause_five_times(uint64_t first) {
    for (uint64_t number = first; number < first + 5; number++) {
        TMK_BEGIN(minor);
        emit_step(0, number);
        TMK_END(minor);
    }
}

SCENARIO(unbalanced) {
    const char *mistake = arguments[0];
    start();
    pause_five_times(0);
    if (strcmp(mistake, "stray_end") == 0) {
        TMK_END(major);
        TMK_END(background);
    } else if (strcmp(mistake, "never_ended") == 0) {
        TMK_BEGIN(marking);
    } else {
        TMK_BEGIN(major);
        for (int depth = strcmp(mistake, "deep") == 0 ? 20000 : 1; depth > 0; depth--) {
            TMK_BEGIN(marking);
        }
        TMK_END(major);
        if (strcmp(mistake, "crossed") == 0) {
            TMK_END(marking);
        }
    }
    pause_five_times(5);
}

MAIN(NAMED(counting), NAMED(allocating), NAMED(collecting), NAMED(unbalanced))
