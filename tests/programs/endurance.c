/* A runtime in miniature: mutators, short-lived threads, a profiler's signals, and a collector that
   stops the world. Also a check of its steps that is quick enough for millions. */
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_COUNTER(ticks, "One for each step")

/* The sources are the mutators, then their handlers, then the short-lived threads. */
enum { MUTATORS = 3, VISITORS = 2 * MUTATORS, SOURCES };

/* How many steps of each source have returned. It lies in a file, which outlasts a kill. */
static atomic_ullong *returned;

static unsigned seed;
static unsigned nap_microseconds;
static atomic_bool finished;
static atomic_uint ready, stopped, collections;
static atomic_ullong blocks;
static _Thread_local uint32_t own_source;

static void nap(unsigned microseconds) {
    nanosleep(&(struct timespec){0, 1000 * (long)microseconds}, NULL);
}

static void take_step(uint32_t source) {
    const uint64_t number = returned[source];
    emit_step(source, number);
    TMK_TICK(ticks);
    atomic_store_explicit(&returned[source], number + 1, memory_order_release);
}

static void on_profile(int signal_number) {
    (void)signal_number;
    take_step(MUTATORS + own_source);
}

static void on_stop(int signal_number) {
    (void)signal_number;
    const int errno_before = errno;
    const unsigned before = collections;
    stopped++;
    while (collections == before) {
        nap(200);
    }
    errno = errno_before;
}

static void work(uint32_t source, unsigned steps) {
    char block[64];
    const tmk_place place = tmk_place_in_source("work", "host", steps % 8);
    TMK_CALL(place, place);
    tmk_block_allocated(block, TMK_SITE_ALLOCATE(place, 0, sizeof block), sizeof block);
    for (; steps; steps--) {
        take_step(source);
    }
    tmk_block_freed(block);
    TMK_RETURN();
    blocks++;
}

static void mutate(uint32_t source) {
    unsigned state = seed + source;
    own_source = source;
    ready++;
    while (!finished) {
        work(source, (unsigned)rand_r(&state) % 1000);
        nap(nap_microseconds);
    }
}

static void visit(uint32_t source) { work(source, 100); }

static void collect(const struct worker *mutators) {
    TMK_BEGIN(minor);
    stopped = 0;
    for (int index = 0; index < MUTATORS; index++) {
        CHECK(pthread_kill(mutators[index].thread, SIGUSR1) == 0);
    }
    while (stopped < MUTATORS) {
        nap(100);
    }
    tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    collections++;
    TMK_END(minor);
}

static void tell_memory(const char *size_name, const char *resident_name) {
    unsigned long pages[2];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%lu %lu", &pages[0], &pages[1]) == 2 && fclose(file) == 0);
    tell(size_name, (uint64_t)pages[0] * (uint64_t)getpagesize());
    tell(resident_name, (uint64_t)pages[1] * (uint64_t)getpagesize());
}

static void run_until(const struct worker *mutators, uint64_t time_ns, uint64_t steps) {
    while (now_ns() < time_ns || returned[0] < steps) {
        const int choice = rand_r(&seed) % 32;
        if (choice == 0) {
            CHECK(tmk_flush() == 0);
        } else if (choice < 3) {
            run_workers(1, VISITORS, visit);
        } else if (choice < 5) {
            collect(mutators);
        } else {
            CHECK(pthread_kill(mutators[choice % MUTATORS].thread, SIGPROF) == 0);
        }
        nap(nap_microseconds / 10);
    }
}

/* Arguments: the file for `returned`, a seed, each nap's microseconds, and the seconds and steps of
   the first mutator to run for. */
SCENARIO(running) {
    returned = mmap(NULL, SOURCES * sizeof *returned, PROT_READ | PROT_WRITE, MAP_SHARED,
                    open(arguments[0], O_RDWR), 0);
    CHECK(returned != MAP_FAILED);
    seed = (unsigned)number_in(arguments[1]);
    nap_microseconds = (unsigned)number_in(arguments[2]);
    const uint64_t span_ns = number_in(arguments[3]) * 1000000000, began_ns = now_ns();
    const uint64_t steps = number_in(arguments[4]);
    CHECK(sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_profile}, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_stop}, NULL) == 0);
    start();
    struct worker mutators[MUTATORS];
    start_workers(mutators, MUTATORS, 0, mutate);
    while (ready < MUTATORS) {
        nap(100);
    }
    run_workers(1, VISITORS, visit);
    run_until(mutators, began_ns + span_ns / 10, steps / 10);
    tell_memory("early_size", "early_resident");
    run_until(mutators, began_ns + span_ns, steps);
    collect(mutators);
    tell_memory("late_size", "late_resident");
    finished = true;
    join_workers(mutators, MUTATORS);
    tell("collections", collections);
    tell("blocks", blocks);
}

static uint64_t field_in(const char *line, const char *key) {
    const char *found = strstr(line, key);
    CHECK(found);
    return strtoull(found + strlen(key), NULL, 10);
}

/* Reads `dump --json`. Prints how many steps of each source it has, and the number after the last.
   A step that is torn, repeated or out of order fails it. */
SCENARIO(checking) {
    uint64_t counts[SOURCES] = {0}, ends[SOURCES] = {0};
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        if (strstr(line, "\"name\":\"step\"")) {
            const uint64_t source = field_in(line, "\"source\":");
            const uint64_t number = field_in(line, "\"number\":");
            CHECK(source < SOURCES && number >= ends[source]);
            CHECK(field_in(line, "\"seal\":") == seal_of((uint32_t)source, number));
            ends[source] = number + 1;
            counts[source]++;
        }
    }
    for (int source = 0; source < SOURCES; source++) {
        printf("%llu %llu\n", (unsigned long long)counts[source], (unsigned long long)ends[source]);
    }
}

MAIN(NAMED(running), NAMED(checking))
