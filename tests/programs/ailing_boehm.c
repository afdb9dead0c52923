/* An unmodified user of libgc. Each scenario but the first is named after what it does wrong. */
#define TMK_LEVEL 0
#include "scenario.h"

#include <gc.h>
#include <gc/gc_mark.h>
#include <signal.h>
#include <stdbool.h>

/* These are in gc.h only with GC_THREADS, which also renames the functions of pthreads. */
int GC_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int GC_pthread_join(pthread_t, void **);
int GC_get_suspend_signal(void);

struct cell {
    struct cell *next;
    long value;
};

static struct cell *volatile kept;
static void *volatile scrap;
static atomic_bool done;
static GC_push_other_roots_proc push_usual_roots;

static void keep(long count) {
    for (long index = 0; index < count; index++) {
        struct cell *cell = GC_MALLOC(sizeof *cell);
        cell->next = kept;
        kept = cell;
    }
}

static void waste(long kibibytes) {
    for (long index = 0; index < kibibytes; index++) {
        scrap = GC_MALLOC_ATOMIC(1000);
    }
}

static void *be_deaf(void *unused) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, GC_get_suspend_signal());
    while (!done) {
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
        usleep(20000);
        pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    }
    return unused;
}

/* Stands for a large table of roots that is scanned now and then. */
static void push_roots_slowly(void) {
    push_usual_roots();
    if (GC_get_gc_no() % 8 == 0) {
        usleep(60000);
    }
}

/* Loops go by processor time, so that a fast machine shows as much as a slow one. */
static bool is_early(void) { return clock() < CLOCKS_PER_SEC / 4; }

SCENARIO(healthy) {
    GC_INIT();
    GC_expand_hp(32 << 20);
    keep(50000);
    waste(50000);
    GC_gcollect();
}

SCENARIO(explicit_collections) {
    GC_INIT();
    GC_expand_hp(32 << 20);
    keep(100000);
    uint64_t calls = 0;
    for (; calls < 10 || is_early(); calls++) {
        GC_gcollect();
    }
    tell("calls", calls);
}

SCENARIO(small_heap) {
    GC_INIT();
    GC_expand_hp(8 << 20);
    keep(200000);
    GC_set_max_heap_size(GC_get_heap_size());
    GC_set_max_retries(2);
    keep((long)(GC_get_free_bytes() - (1 << 19)) / 32);
    while (GC_get_gc_no() < 20 || is_early()) {
        waste(100);
    }
}

SCENARIO(churn) {
    GC_INIT();
    keep(50000);
    while (GC_get_total_bytes() < 300 << 20 || is_early()) {
        waste(1000);
    }
}

SCENARIO(slow_stopping) {
    GC_INIT();
    pthread_t thread;
    CHECK(GC_pthread_create(&thread, NULL, be_deaf, NULL) == 0);
    while (GC_get_gc_no() < 16) {
        waste(100);
        usleep(100);
    }
    done = true;
    GC_pthread_join(thread, NULL);
}

SCENARIO(dominant_phase) {
    GC_INIT();
    push_usual_roots = GC_get_push_other_roots();
    GC_set_push_other_roots(push_roots_slowly);
    while (GC_get_gc_no() < 50) {
        waste(100);
    }
}

MAIN(NAMED(healthy), NAMED(explicit_collections), NAMED(small_heap), NAMED(churn),
     NAMED(slow_stopping), NAMED(dominant_phase))
