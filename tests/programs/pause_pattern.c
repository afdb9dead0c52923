/* Threads that pause as a test says. The clock is the program's own, so every time is known. */
#include "scenario.h"

#include <semaphore.h>

TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_PHASE(roots, 0, "A phase that is no pause")

enum { THREADS = 3 };

static atomic_ullong clock_ns = 1000000000;
static sem_t turns[THREADS], done;
static char action;

/* With TICKMARK_CLOCK=monotonic, the linker's --wrap makes this the recorder's only clock. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    const uint64_t now = clock_ns;
    *time = (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
    return 0;
}

static void obey(uint32_t thread) {
    while (sem_wait(&turns[thread]) == 0 && action) {
        if (action == '(') {
            TMK_BEGIN(minor);
        } else if (action == ')') {
            TMK_END(minor);
        } else if (action == '[') {
            TMK_BEGIN(roots);
        } else if (action == ']') {
            TMK_END(roots);
        }
        sem_post(&done);
    }
}

/* Each line of the input has the nanoseconds since the start, a thread, and its action. */
SCENARIO(scripted) {
    struct worker workers[THREADS];
    const uint64_t start_ns = clock_ns;
    start();
    CHECK(sem_init(&done, 0, 0) == 0);
    for (int thread = 0; thread < THREADS; thread++) {
        CHECK(sem_init(&turns[thread], 0, 0) == 0);
    }
    start_workers(workers, THREADS, 0, obey);
    unsigned long long time_ns = 0;
    for (unsigned thread = 0; scanf("%llu %u %c", &time_ns, &thread, &action) == 3;) {
        clock_ns = start_ns + time_ns;
        CHECK(thread < THREADS && sem_post(&turns[thread]) == 0 && sem_wait(&done) == 0);
    }
    action = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        sem_post(&turns[thread]);
    }
    join_workers(workers, THREADS);
}

MAIN(NAMED(scripted))
