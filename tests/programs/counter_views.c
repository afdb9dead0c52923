/* Counters whose figures are known in advance, for `tickmark counters`. */
#include "scenario.h"

TMK_COUNTER(alone, "In no group")
TMK_COUNTER_IN(direct, entries, "Entered directly")
TMK_COUNTER_IN(indirect, entries, "Entered through the node")
TMK_COUNTER_IN(idle, entries, "Never ticked")
TMK_TOTAL(checks, heap, "Heap checks")
TMK_HISTOGRAM(arity, returns, "Returns by arity", 3, 2)
TMK_HISTOGRAM(wide, shapes, "As many cells as the size buckets have", 72, 1)
TMK_LOG_HISTOGRAM(lengths, shapes, "Lengths")
TMK_ALLOCATION_CLASS(thunk, "Thunks")
TMK_ALLOCATION_CLASS(array, "Arrays")

static void count(uint32_t source) {
    (void)source;
    const struct tmk_code often = tmk_code_register(tmk_place_in_source("often", "a.x", 1));
    const struct tmk_code once = tmk_code_register(tmk_place_in_source("once", "a.x", 5));
    for (uint64_t value = 0; value < 10; value++) {
        TMK_TICK(alone);
        TMK_ADD(direct, 3);
        TMK_TICK(indirect);
        TMK_OBSERVE(checks, value);
        TMK_OBSERVE(arity, value);
        TMK_OBSERVE(wide, 1);
        TMK_OBSERVE(lengths, value);
        TMK_CLASS_ALLOCATE(thunk, 1, 2, 0);
        TMK_CODE_ENTER(often);
    }
    TMK_CLASS_ALLOCATE(array, 2, 97, 1);
    TMK_CODE_ENTER(once);
    TMK_CODE_ALLOCATE(once, 800);
}

/* Counts on two threads before each collection, and on one after the last. */
SCENARIO(counting) {
    start();
    for (uint64_t round = number_in(arguments[0]); round; round--) {
        run_workers(2, 0, count);
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    }
    count(0);
    if (arguments[1]) {
        tmk_kind_clear("counter");
    }
}

MAIN(NAMED(counting))
