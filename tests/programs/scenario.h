/* What the recorder's test programs share. */
#pragma once

#include "dispatch.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tickmark.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), _exit(99)))

/* Each source numbers its steps from 0. The seal shows a record that is torn or mixed up. */
TMK_EVENT(step, steps, "A numbered step", (u32, source), (u64, number), (u64, seal))

static inline uint64_t seal_of(uint32_t source, uint64_t number) {
    return (number * 1000 + source + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline void emit_step(uint32_t source, uint64_t number) {
    TMK_EMIT(step, source, number, seal_of(source, number));
}

static inline void emit_steps(uint32_t source, uint64_t first, uint64_t end) {
    for (uint64_t number = first; number < end; number++) {
        emit_step(source, number);
    }
}

static inline void start(void) { CHECK(tmk_start(NULL) == 0); }

static inline uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Tells the test a figure. */
static inline void tell(const char *name, uint64_t figure) {
    printf("%s %llu\n", name, (unsigned long long)figure);
    fflush(stdout);
}

static inline void await_success(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

struct worker {
    void (*work)(uint32_t source);
    uint32_t source;
    pthread_t thread;
};

static inline void *run_worker(void *argument) {
    const struct worker *worker = argument;
    worker->work(worker->source);
    return NULL;
}

/* Each thread gets its own source, from `first` upwards. */
static inline void start_workers(struct worker *workers, uint32_t count, uint32_t first,
                                 void (*work)(uint32_t source)) {
    for (uint32_t index = 0; index < count; index++) {
        workers[index] = (struct worker){.work = work, .source = first + index};
        CHECK(pthread_create(&workers[index].thread, NULL, run_worker, &workers[index]) == 0);
    }
}

static inline void join_workers(struct worker *workers, uint32_t count) {
    for (uint32_t index = 0; index < count; index++) {
        CHECK(pthread_join(workers[index].thread, NULL) == 0);
    }
}

static inline void run_workers(uint32_t count, uint32_t first, void (*work)(uint32_t source)) {
    struct worker workers[64];
    CHECK(count <= LENGTH(workers));
    start_workers(workers, count, first, work);
    join_workers(workers, count);
}

static inline uint64_t number_in(const char *argument) { return strtoull(argument, NULL, 0); }
