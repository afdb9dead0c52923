/* Counters, calls and blocks from threads that run at once, and at sizes too large for a script. */
#include "scenario.h"

#include <signal.h>

TMK_COUNTER_IN(even, parity, "Even values")
TMK_COUNTER_IN(odd, parity, "Odd values")
TMK_TOTAL(lengths, values, "A total")
TMK_HISTOGRAM(linear, values, "Ten bins of seven", 10, 7)
TMK_LOG_HISTOGRAM(logarithmic, values, "Doubling bins")
TMK_ALLOCATION_CLASS(thunk, "A class")

enum { THREADS = 4, ROUNDS = 3, VALUES = 1000, CODES = 700 };

static pthread_barrier_t together;

static tmk_place place(const char *function, uint32_t line) {
    return tmk_place_in_source(function, "program", line);
}

static void finish(const char *how) {
    if (how) {
        raise(SIGKILL);
    }
}

/* The code objects outgrow the first page of cells while other threads are counting. */
static void count_values(uint32_t source) {
    (void)source;
    for (uint64_t value = 0; value < VALUES; value++) {
        if (value % 2) {
            TMK_TICK(odd);
        } else {
            TMK_ADD(even, 3);
        }
        TMK_OBSERVE(lengths, value);
        TMK_OBSERVE(linear, value);
        TMK_OBSERVE(logarithmic, value * value);
        TMK_CLASS_ALLOCATE(thunk, 2, value, value % 2);
        const struct tmk_code code = tmk_code_register(place("compiled", 1 + value % CODES));
        TMK_CODE_ENTER(code);
        TMK_CODE_ALLOCATE(code, value);
    }
}

SCENARIO(counting) {
    start();
    for (int round = 0; round < ROUNDS; round++) {
        run_workers(THREADS, 0, count_values);
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    }
    finish(arguments[0]);
}

/* More places, and so more code objects, than a trace can tell apart. */
SCENARIO(compiling) {
    start();
    for (uint32_t line = 1; line <= number_in(arguments[0]); line++) {
        const struct tmk_code code = tmk_code_register(place("compiled", line));
        TMK_CODE_ENTER(code);
        TMK_CODE_ALLOCATE(code, 2);
    }
    TMK_SITE_ALLOCATE(place("late", 1), 0, 8);
    TMK_TICK(odd);
}

static tmk_place entry, fibonacci_itself, left, right, leaf;

static void make_places(void) {
    entry = place("main", 1);
    fibonacci_itself = place("fibonacci", 10);
    left = place("fibonacci", 11);
    right = place("fibonacci", 12);
    leaf = place("fibonacci", 13);
}

static uint64_t fibonacci(tmk_place point, unsigned number) {
    TMK_CALL(point, fibonacci_itself);
    uint64_t result = number;
    if (number < 2) {
        TMK_SITE_ALLOCATE(leaf, 0, 16);
    } else {
        result = fibonacci(left, number - 1) + fibonacci(right, number - 2);
    }
    TMK_RETURN();
    return result;
}

static void compute(uint32_t number) { CHECK(fibonacci(entry, number) >= number - 1); }

static void compute_a_little(uint32_t source) { compute(3 + 0 * source); }

/* Only the kernel orders an unjoined thread before its slot's next owner, which TSan cannot see. */
static void compute_and_wait(uint32_t number) {
    compute(number);
    pthread_barrier_wait(&together);
}

/* Thread n computes the number 15 + n. */
SCENARIO(recursing) {
    make_places();
    start();
    pthread_barrier_init(&together, NULL, THREADS);
    for (int round = 0; round < ROUNDS; round++) {
        run_workers(THREADS, 15, compute_and_wait);
    }
    finish(arguments[0]);
}

static uint64_t resident_bytes(void) {
    unsigned long long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%*s %llu", &pages) == 1 && fclose(file) == 0);
    return pages * (uint64_t)getpagesize();
}

SCENARIO(short_lives) {
    make_places();
    start();
    for (int round = 0; round < 1000; round++) {
        if (round == 100) {
            tell("early_bytes", resident_bytes());
        }
        run_workers(2, 0, compute_a_little);
    }
    tell("late_bytes", resident_bytes());
}

/* It goes deeper than any stack of nodes can be. */
SCENARIO(plunging) {
    make_places();
    start();
    const uint64_t depth = number_in(arguments[0]);
    for (uint64_t frame = 0; frame < depth; frame++) {
        TMK_CALL(frame ? left : entry, fibonacci_itself);
    }
    for (uint64_t frame = 1; frame < depth; frame++) {
        TMK_RETURN();
    }
    TMK_SITE_ALLOCATE(leaf, 0, 16);
    TMK_RETURN();
    TMK_SITE_ALLOCATE(entry, 0, 1);
}

__attribute__((noinline)) static void native_callback(void) {
    TMK_CALL(tmk_place_in_code((uintptr_t)__builtin_return_address(0) - 1), fibonacci_itself);
    TMK_SITE_ALLOCATE(leaf, 0, 16);
    TMK_RETURN();
}

SCENARIO(native) {
    make_places();
    start();
    TMK_CALL(entry, tmk_place_in_code((uintptr_t)&native));
    native_callback();
    TMK_RETURN();
}

enum { SLOTS = 512, TRADES = 40000, BLOCK_BYTES = 48 };

/* Each thread puts its blocks here, and frees those that it finds. Neighbours share a lock. */
static _Atomic uintptr_t market[SLOTS];

static void trade(uint32_t source) {
    const tmk_place point = place("trader", 1 + source);
    unsigned seed = source;
    pthread_barrier_wait(&together);
    for (uintptr_t number = 0; number < TRADES; number++) {
        const uintptr_t address = (1 + number * THREADS + source) * BLOCK_BYTES;
        tmk_block_allocated((void *)address, TMK_SITE_ALLOCATE(point, 0, BLOCK_BYTES), BLOCK_BYTES);
        tmk_block_freed((void *)atomic_exchange(&market[rand_r(&seed) % SLOTS], address));
    }
}

SCENARIO(trading) {
    start();
    pthread_barrier_init(&together, NULL, THREADS);
    run_workers(THREADS, 0, trade);
    uint64_t left_by[THREADS] = {0};
    for (size_t slot = 0; slot < SLOTS; slot++) {
        left_by[(market[slot] / BLOCK_BYTES - 1) % THREADS]++;
    }
    for (uint32_t source = 0; source < THREADS; source++) {
        tell((char[]){(char)('1' + source), 0}, left_by[source]);
    }
    tmk_blocks_snapshot(NULL);
}

static void walk(uint32_t source) {
    const tmk_site site = TMK_SITE_ALLOCATE(place("walker", 1 + source), 0, 0);
    pthread_barrier_wait(&together);
    for (uint64_t bytes = 0; bytes < VALUES; bytes++) {
        TMK_SNAPSHOT_ADD(site, bytes);
        TMK_SURVIVED(site, bytes, bytes % 2);
    }
    tmk_survivors_flush();
}

SCENARIO(walking) {
    start();
    pthread_barrier_init(&together, NULL, THREADS);
    for (int round = 0; round < ROUNDS; round++) {
        tmk_snapshot_begin(NULL);
        run_workers(THREADS, 0, walk);
        tmk_snapshot_end();
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    }
}

/* The blocks come in the order of their addresses, or in steps that visit all regions in turn. */
SCENARIO(filling) {
    const uint64_t blocks = number_in(arguments[0]);
    const uint64_t bytes = number_in(arguments[1]);
    const uint64_t step = number_in(arguments[2]);
    start();
    const tmk_site site = TMK_SITE_ALLOCATE(0, 0, 0);
    const uint64_t before = resident_bytes();
    for (uint64_t number = 0; number < blocks; number++) {
        tmk_block_allocated((void *)(uintptr_t)((1 + number * step % blocks) * bytes), site, bytes);
    }
    tell("table_bytes", resident_bytes() - before);
}

/* The lock that this needs is never let go, as if its holder had been stopped. */
static bool free_in_vain(void *context, const void *address) {
    (void)context;
    tmk_block_freed(address);
    tmk_block_freed(address);
    return false;
}

SCENARIO(stuck) {
    start();
    const tmk_site site = TMK_SITE_ALLOCATE(0, 0, 0);
    tmk_block_allocated(&market, site, 8);
    tmk_blocks_sweep(free_in_vain, NULL);
    tmk_block_allocated(&market, site, 24);
}

static atomic_bool finished;
static atomic_ullong rounds_done;

static void use_everything(uint32_t source) {
    for (uintptr_t number = 0; !finished; number++) {
        compute(5);
        const void *address = (void *)((1 + source + THREADS * (number % 64)) * BLOCK_BYTES);
        const tmk_site site = TMK_SITE_ALLOCATE(place("user", number % 500), 0, BLOCK_BYTES);
        tmk_block_allocated(address, site, BLOCK_BYTES);
        tmk_block_freed(address);
        rounds_done++;
    }
}

SCENARIO(switching_under_load) {
    struct worker workers[2];
    make_places();
    start_workers(workers, 2, 0, use_everything);
    for (; *arguments; arguments++) {
        CHECK(tmk_start(&(struct tmk_config){.path = *arguments}) == 0);
        for (int turn = 0; turn < 5; turn++) {
            tmk_pause();
            tmk_resume();
            for (const uint64_t before = rounds_done; rounds_done < before + 50;) {
                usleep(20);
            }
            tmk_blocks_snapshot(NULL);
            CHECK(tmk_flush() == 0);
        }
        tmk_stop();
    }
    finished = true;
    join_workers(workers, 2);
}

MAIN(NAMED(counting), NAMED(compiling), NAMED(stuck), NAMED(recursing), NAMED(short_lives),
     NAMED(plunging), NAMED(native), NAMED(trading), NAMED(walking), NAMED(filling),
     NAMED(switching_under_load))
