/* emit DATA MODE COUNT PATH gives COUNT events a thread to the recorder that RECORDER names, and
   prints one JSON object of times in nanoseconds.

   DATA is `allocations` or `mix`. MODE is `plain`; `each`, which times every emit by itself; or a
   number of threads, each bound to a processor of its own. */
#include RECORDER

#include "clock.h"
#include "data.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct worker {
    pthread_t thread;
    uint64_t loop_ns;
};

static bool mixed;
static uint64_t count;
static pthread_barrier_t all_ready;

static uint64_t time_loop(void) {
    const uint64_t start = clock_ns(CLOCK_MONOTONIC);
    emit_events(mixed, count, NULL);
    return clock_ns(CLOCK_MONOTONIC) - start;
}

static void *work(void *argument) {
    struct worker *worker = argument;
    pthread_barrier_wait(&all_ready);
    worker->loop_ns = time_loop();
    return NULL;
}

/* Gives the time of the slowest thread. */
static uint64_t time_threads(int threads) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || threads < 1 ||
        threads > CPU_COUNT(&allowed)) {
        errx(2, "cannot give each of %d threads a processor", threads);
    }
    struct worker workers[threads];
    pthread_barrier_init(&all_ready, NULL, (unsigned)threads);
    for (int index = 0, processor = 0; index < threads; index++, processor++) {
        while (!CPU_ISSET(processor, &allowed)) {
            processor++;
        }
        cpu_set_t own;
        CPU_ZERO(&own);
        CPU_SET(processor, &own);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof own, &own);
        if (pthread_create(&workers[index].thread, &attributes, work, &workers[index]) != 0) {
            errx(1, "cannot start a thread");
        }
        pthread_attr_destroy(&attributes);
    }
    uint64_t slowest = 0;
    for (int index = 0; index < threads; index++) {
        pthread_join(workers[index].thread, NULL);
        slowest = workers[index].loop_ns > slowest ? workers[index].loop_ns : slowest;
    }
    return slowest;
}

static uint64_t time_each(void) {
    struct tail tail = tail_create(count);
    const uint64_t start = clock_ns(CLOCK_MONOTONIC);
    const uint64_t first_cycle = clock_cycles();
    emit_events(mixed, count, &tail);
    const uint64_t loop_ns = clock_ns(CLOCK_MONOTONIC) - start;
    const double cycle_ns = (double)loop_ns / (double)(clock_cycles() - first_cycle);
    printf("\"tail_ns\": %.0f, \"worst_ns\": %.0f, ", (double)tail.longest[0] * cycle_ns,
           (double)tail.longest[tail.length - 1] * cycle_ns);
    free(tail.longest);
    return loop_ns;
}

int main(int argument_count, char **arguments) {
    if (argument_count != 5) {
        errx(2, "usage: emit allocations|mix plain|each|THREADS COUNT PATH");
    }
    mixed = strcmp(arguments[1], "mix") == 0;
    const char *mode = arguments[2];
    count = strtoull(arguments[3], NULL, 10);
    if (count % PATH_LENGTH != 0) {
        errx(2, "COUNT must be a multiple of %d", PATH_LENGTH);
    }

    printf("{");
    const uint64_t wall_start = clock_ns(CLOCK_MONOTONIC);
    const uint64_t cpu_start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    recorder_start(arguments[4]);
    const uint64_t loop_ns = strcmp(mode, "plain") == 0  ? time_loop()
                             : strcmp(mode, "each") == 0 ? time_each()
                                                         : time_threads(atoi(mode));
    recorder_stop();
    const uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    const uint64_t wall_ns = clock_ns(CLOCK_MONOTONIC) - wall_start;
    printf("\"loop_ns\": %" PRIu64 ", \"wall_ns\": %" PRIu64 ", \"cpu_ns\": %" PRIu64 "}\n",
           loop_ns, wall_ns, cpu_ns);
    return 0;
}
