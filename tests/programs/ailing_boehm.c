/* An unmodified user of libgc. Its first argument chooses what it does wrong, if anything. */
#include <gc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void keep(long count) {
    for (long index = 0; index < count; index++) {
        struct cell *cell = GC_MALLOC(sizeof *cell);
        cell->next = kept;
        kept = cell;
    }
}

static void waste(long kibibytes) {
    for (long index = 0; index < kibibytes; index++) {
        scrap = GC_MALLOC_ATOMIC(1000); /* wasted */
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

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    GC_INIT();
    if (strcmp(mode, "explicit") == 0) {
        GC_expand_hp(32 << 20);
        keep(400000);
        for (int round = 0; round < 100; round++) {
            GC_gcollect();
        }
    } else if (strcmp(mode, "cramped") == 0) {
        GC_set_free_space_divisor(40);
        keep(250000);
        waste(80000);
    } else if (strcmp(mode, "churn") == 0) {
        keep(50000);
        waste(1000000);
    } else if (strcmp(mode, "deaf") == 0) {
        pthread_t thread;
        GC_pthread_create(&thread, NULL, be_deaf, NULL);
        while (GC_get_gc_no() < 16) {
            waste(100);
            usleep(100);
        }
        done = true;
        GC_pthread_join(thread, NULL);
    } else {
        GC_expand_hp(32 << 20);
        keep(50000);
        waste(100000);
        GC_gcollect();
    }
    printf("%lu\n", (unsigned long)GC_get_gc_no());
}
