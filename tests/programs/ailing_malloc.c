/* An unmodified user of malloc. */
#define TMK_LEVEL 0
#include "scenario.h"

enum { ROUNDS = 300, BLOCKS = 100, BLOCK_BYTES = 1000 };

static void *volatile scrap;
static void *volatile kept[ROUNDS * BLOCKS];

static void use_a_buffer(void) {
    scrap = malloc(BLOCK_BYTES); /* the buffer */
    free(scrap);
}

/* Keeps a block for each request, but no more than `limit`. The sleeps pace it. */
static void serve(size_t limit, int buffers) {
    for (size_t request = 0; request < LENGTH(kept); request++) {
        for (int buffer = 0; buffer < buffers; buffer++) {
            use_a_buffer();
        }
        free(kept[request % limit]);
        kept[request % limit] = malloc(BLOCK_BYTES); /* the record */
        if (request % BLOCKS == 0) {
            usleep(1000);
        }
    }
}

SCENARIO(leaking) { serve(LENGTH(kept), 4); }

SCENARIO(filling_a_cache) { serve(LENGTH(kept) / 3, 4); }

SCENARIO(freeing_nothing) { serve(LENGTH(kept), 0); }

SCENARIO(trickling) {
    for (size_t request = 0; request < 600; request++) {
        kept[request] = malloc(100); /* the drop */
        usleep(1000);
    }
}

/* The sleep stands for the use of what was built, and is in proportion however busy the machine. */
SCENARIO(building) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    serve(LENGTH(kept), 0);
    clock_gettime(CLOCK_MONOTONIC, &end);
    usleep(
        (useconds_t)((end.tv_sec - start.tv_sec) * 1000000 + (end.tv_nsec - start.tv_nsec) / 1000));
}

SCENARIO(tidying_up) {
    serve(LENGTH(kept), 4);
    for (size_t index = 0; index < LENGTH(kept); index++) {
        free(kept[index]);
    }
}

SCENARIO(churning) {
    for (int round = 0; round < 1200000; round++) {
        use_a_buffer();
    }
}

MAIN(NAMED(leaking), NAMED(filling_a_cache), NAMED(freeing_nothing), NAMED(trickling),
     NAMED(building), NAMED(tidying_up), NAMED(churning))
