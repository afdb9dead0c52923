/* allocating SCENARIO [ARGUMENT...] uses malloc in ways whose totals are known. With LIBRARY it is
   a library whose constructor and destructor allocate. */
#include "dispatch.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

static inline void *kept(void *block) {
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

#ifdef LIBRARY

static void *early;

static void after_destructors(int status, void *unused) {
    (void)status, (void)unused;
    kept(malloc(300000));
}

__attribute__((constructor)) static void construct(void) {
    early = malloc(1000);
    on_exit(after_destructors, NULL);
}

__attribute__((destructor)) static void destruct(void) {
    free(early);
    kept(malloc(20000));
}

#else

static volatile size_t too_much = SIZE_MAX / 4;

static void *aligned(void *block, size_t alignment) {
    CHECK(kept(block) && (uintptr_t)kept(block) % alignment == 0);
    return block;
}

SCENARIO(nothing) {}

/* Twelve allocations of 51,113 bytes. The peak is 41,012, and 10,000 stay. */
SCENARIO(family) {
    void *blocks[9] = {kept(malloc(0)),
                       kept(calloc(10, 100)),
                       kept(realloc(kept(NULL), 100)),
                       aligned(aligned_alloc(64, 6400), 64),
                       aligned(memalign(512, 600), 512),
                       aligned(valloc(5000), 4096),
                       kept(strdup(kept("0123456789")))};
    CHECK(posix_memalign(&blocks[7], 128, 8000) == 0 && aligned(blocks[7], 128));
    blocks[2] = kept(realloc(blocks[2], 10000));
    blocks[8] = kept(reallocarray(kept(NULL), 100, 100));
    for (size_t i = 0; i < 9; i++)
        free(blocks[i]);
    free(kept(NULL));
    free(kept(malloc(1)));
    kept(malloc(10000));
}

/* Two allocations of 5,000 bytes, one of which stays. */
SCENARIO(failures) {
    char *block = kept(malloc(5000));
    void *other = NULL;
    errno = 0;
    CHECK(!kept(malloc(too_much)) && errno == ENOMEM);
    CHECK(!kept(calloc(too_much, 8)) && !kept(realloc(kept(block), too_much)));
    CHECK(!kept(reallocarray(kept(block), too_much + 2, 4)));
    CHECK(posix_memalign(&other, 3, 8) == EINVAL && !other);
    errno = EDOM;
    CHECK(!kept(realloc(kept(malloc(5000)), 0)) && errno == EDOM);
}

static void *run_failures(void *arguments) {
    failures(arguments);
    return NULL;
}

SCENARIO(threaded_failures) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_failures, arguments);
    pthread_join(thread, NULL);
}

static _Atomic(void *) shelf[64];

/* Each round makes a block of 2,000 bytes, and moves another thread's to one of 3,000. */
static void *trade(void *unused) {
    for (size_t round = 0; round < 20000; round++) {
        void *taken = atomic_exchange(&shelf[round % 64], malloc(2000));
        free(kept(realloc(taken, 3000)));
    }
    return unused;
}

SCENARIO(threads) {
    pthread_t all[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, trade, NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

static void keep(size_t count, size_t size) {
    while (count--)
        kept(malloc(size));
}

static void await(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(forks) {
    void *inherited = kept(malloc(1000000));
    for (size_t blocks = 0; blocks <= 20; blocks += 10) {
        const pid_t child = fork();
        if (child == 0) {
            free(blocks ? inherited : NULL);
            keep(blocks, 100);
            (blocks == 10 ? exit : _exit)(0);
        }
        await(child);
    }
    if (vfork() == 0) /* NOLINT: its _exit must not close the parent's trace */
        _exit(0);
    keep(4, 100);
}

SCENARIO(busy_forks) {
    pthread_t thread;
    pthread_create(&thread, NULL, trade, NULL);
    for (int round = 0; round < 20; round++) {
        const pid_t child = fork();
        if (child == 0) {
            keep(7, 100);
            _exit(0);
        }
        await(child);
    }
    pthread_join(thread, NULL);
}

SCENARIO(executes) {
    keep(3, 100);
    execl(program_invocation_name, program_invocation_name, "family", NULL);
}

SCENARIO(killed) {
    keep(5000, 100);
    raise(SIGKILL);
}

SCENARIO(plug_in) {
    void *library = dlopen(arguments[0], RTLD_NOW);
    (__extension__(void (*)(void)) dlsym(library, "plug_in"))();
}

/* For each size, 64 MiB or a million blocks, of which every other one stays. */
SCENARIO(sizes) {
    for (size_t size = 8; size <= 1 << 21; size *= 8) {
        for (size_t count = size < 64 ? 1 << 20 : (64 << 20) / size; count > 0; count--) {
            void *block = kept(count % 4 ? malloc(size) : realloc(kept(NULL), size));
            if (count % 2)
                free(block);
        }
    }
}

SCENARIO(touched) {
    for (int count = 0; count < 1000; count++)
        kept(memset(kept(malloc(40000)), 1, 40000));
}

MAIN(NAMED(nothing), NAMED(family), NAMED(failures), NAMED(threaded_failures), NAMED(threads),
     NAMED(forks), NAMED(busy_forks), NAMED(executes), NAMED(killed), NAMED(plug_in), NAMED(sizes),
     NAMED(touched))

#endif
