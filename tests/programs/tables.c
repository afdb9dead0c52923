/* Traces that are hard to put in tables. */
#include "scenario.h"

TMK_EVENT(Pauses, odd, "Named like a fixed table", (u32, thread), (u32, TIME_NS), (u32, rowid))
TMK_EVENT(sqlite_master, odd, "Named like SQLite's own", (u32, value), (u32, Value))
TMK_EVENT(select, odd, "Named like a keyword", (addr, from), (str, from_label), (i64, to))
TMK_EVENT(SELECT, odd, "The same but for case")
TMK_EVENT(never, odd, "It never occurs", (u32, value))
TMK_EVENT(say, odd, "Text", (str, text))
TMK_PHASE(outer, TMK_PAUSE, "A pause around others")
TMK_PHASE(middle, TMK_PAUSE, "A pause between two")
TMK_PHASE(inner, TMK_PAUSE, "A pause inside others")

SCENARIO(names) {
    start();
    TMK_EMIT(Pauses, 1, 2, 3);
    TMK_EMIT(sqlite_master, 4, 5);
    const char *const labels[] = {NULL, "first", "=second", NULL};
    for (size_t index = 0; index < LENGTH(labels); index++) {
        tmk_label((void *)0x10, labels[index]);
        TMK_EMIT(select, 0x10, "own", -(int64_t)index);
    }
    TMK_EMIT(SELECT);
}

SCENARIO(texts) {
    start();
    for (; *arguments; arguments++) {
        TMK_EMIT(say, *arguments);
    }
    TMK_EMIT(say, NULL);
}

/* Enough rows to be inserted in batches, with every mixture of short, long and null text. */
SCENARIO(many_texts) {
    static char text[1001];
    memset(text, 't', 1000);
    start();
    for (size_t number = 0; number < 3000; number++) {
        TMK_EMIT(say, number % 7 ? text + 1000 - number % (number < 2000 ? 10 : 1000) : NULL);
        emit_step(0, number);
    }
}

static void inner_pauses(int count) {
    for (; count; count--) {
        TMK_BEGIN(inner);
        TMK_END(inner);
    }
}

/* One whole outer pause, and then one that never ends, around 6,000 inner ones and a middle one. */
SCENARIO(nested_pauses) {
    start();
    for (int round = 0; round < 2; round++) {
        TMK_BEGIN(outer);
        inner_pauses(3000);
        TMK_BEGIN(middle);
        inner_pauses(5000);
        TMK_END(middle);
        inner_pauses(3000);
        if (round == 0) {
            TMK_END(outer);
        }
    }
}

static void collect(const char *reason, uint64_t live_bytes, long microseconds) {
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.reason = reason;
    collection.live_bytes = live_bytes;
    TMK_BEGIN(outer);
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
    tmk_collection_record(&collection);
    TMK_END(outer);
}

TMK_EVENT(seg_alloc, seg, "A segment was allocated", (ptr, pool), (addr, base), (bytes, size))
TMK_EVENT(seg_free, seg, "A segment was freed", (addr, base))
TMK_COUNTER(barriers, "Write barriers taken")

/* Round N takes N barriers and allocates two segments. It frees the young one, whose address the
   next round takes again, unless it is the last. */
SCENARIO(segments) {
    start();
    tmk_label((void *)1, "young");
    tmk_label((void *)2, "old");
    for (uint64_t round = 1; round <= 4; round++) {
        TMK_ADD(barriers, round);
        TMK_EMIT(seg_alloc, (void *)1, 0x1000, 100);
        TMK_EMIT(seg_alloc, (void *)2, 0x1000 + 0x1000 * round, 1000);
        collect("full", 1000 * round, 10);
        if (round < 4) {
            TMK_EMIT(seg_free, 0x1000);
        }
    }
}

MAIN(NAMED(names), NAMED(texts), NAMED(many_texts), NAMED(nested_pauses), NAMED(segments))
