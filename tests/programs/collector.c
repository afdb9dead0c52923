/* Plays a generational collector whose every figure has a closed form. `collector ROUNDS` */
#include <tickmark.h>

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

TMK_EVENT(seg_alloc, seg, "A segment was allocated", (ptr, pool), (addr, base), (bytes, size))
TMK_EVENT(note, app, "A remark", (str, text), (f64, weight), (enum(low, high), level))
TMK_PHASE(minor, TMK_PAUSE, "Young collection")
TMK_PHASE(major, TMK_PAUSE, "Full collection")
TMK_PHASE(roots, 0, "Scanning roots")
TMK_PHASE(copy, 0, "Copying")
TMK_PHASE(sweep, TMK_CONCURRENT, "Sweeping")
TMK_GAUGE(depth, i64, "Depth of the work list")
TMK_COUNTER(barriers, "Write barriers taken")

#define POOL ((const void *)0x1000)

static void rest(long microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

static void collect(uint64_t round) {
    TMK_BEGIN(tmk_stop_threads);
    TMK_END(tmk_stop_threads);
    TMK_NEXT(roots);
    TMK_SET(depth, (int64_t)round - 5);
    TMK_NEXT(copy);
    rest((long)(round * 37 % 200));
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.reason = round % 10 ? "nursery full" : "explicit";
    collection.generation = round % 10 == 0;
    collection.heap_bytes = 1 << 20;
    collection.live_bytes = 1024 * round;
    collection.allocated_bytes = 4096;
    collection.promoted_bytes = 1024;
    tmk_collection_record(&collection);
}

/* Its pause overlaps one of the main thread's. */
static void *help(void *unused) {
    tmk_thread_name("helper");
    TMK_BEGIN(minor);
    TMK_EMIT(note, "\033[2J\302\233\377 \"quoted\"\n", 0.1, 1);
    TMK_END(minor);
    TMK_END(sweep);
    return unused;
}

static void run_round(uint64_t round) {
    TMK_EMIT(seg_alloc, POOL, 0xabc000 + 0x1000 * round, 4096);
    TMK_ALLOCATION(round % 2 ? 16 : 200);
    TMK_ADD(barriers, round);
    rest(100);
    if (round % 10) {
        TMK_BEGIN(minor);
        collect(round);
        TMK_END(minor);
    } else {
        TMK_BEGIN(major);
        collect(round);
        TMK_END(major);
    }
}

int main(int count, char **arguments) {
    if (count != 2 || tmk_start(NULL)) {
        return 1;
    }
    uint64_t rounds = strtoull(arguments[1], NULL, 10);
    tmk_thread_name("main");
    TMK_BEGIN(sweep);
    for (uint64_t round = 1; round <= rounds; round++) {
        run_round(round);
        if (round == rounds / 2) {
            tmk_label(POOL, "young space");
        }
    }
    pthread_t helper;
    TMK_BEGIN(major);
    if (pthread_create(&helper, NULL, help, NULL) || pthread_join(helper, NULL)) {
        return 1;
    }
    TMK_END(major);

    tmk_pause();
    rest(20000);
    tmk_resume();
    return 0;
}
