/* Plays the workers of a server, whose every figure has a closed form. */
#include "scenario.h"

TMK_PHASE(minor, TMK_PAUSE, "Young collection")
TMK_PHASE(copy, 0, "Copying")
TMK_GAUGE(depth, i64, "Depth of the work list")
TMK_COUNTER(requests, "Requests served")
TMK_HISTOGRAM(replies, server, "Sizes of replies", 2, 10)

static bool follows_blocks;
static tmk_site loaded;
static uint64_t served;

static tmk_site allocate(const char *function, uint32_t line, uint64_t bytes) {
    static char blocks[1 << 20];
    static size_t used;
    const tmk_place place = tmk_place_in_source(function, "server.c", line);
    TMK_CALL(0, place);
    const tmk_site site = TMK_SITE_ALLOCATE(place, 0, bytes);
    TMK_RETURN();
    TMK_ALLOCATION(bytes);
    if (follows_blocks) {
        tmk_block_allocated(&blocks[16 * used++], site, bytes);
    }
    return site;
}

static void load(void) {
    loaded = allocate("load", 1, 5000);
    TMK_ADD(requests, 7);
}

/* Each request keeps 100 bytes, and ends in a collection. */
static void serve(uint64_t count, uint64_t pause_us, const char *reason) {
    tmk_site site = 0;
    for (uint64_t request = 0; request < count; request++) {
        site = allocate("serve", 2, 100);
        emit_step(0, ++served);
        TMK_TICK(requests);
        TMK_OBSERVE(replies, 15);
        TMK_SET(depth, (int64_t)served);
        TMK_BEGIN(minor);
        TMK_BEGIN(copy);
        TMK_SURVIVED(site, 100, true);
        if (pause_us) {
            usleep((useconds_t)pause_us);
        }
        TMK_END(copy);
        struct tmk_collection collection = TMK_COLLECTION_INIT;
        collection.reason = reason;
        collection.generation = 0;
        collection.live_bytes = 5000 + 100 * served;
        collection.allocated_bytes = 100;
        tmk_collection_record(&collection);
        TMK_END(minor);
    }
    if (!follows_blocks) {
        tmk_snapshot_begin(NULL);
        TMK_SNAPSHOT_ADD(loaded, 5000);
        TMK_SNAPSHOT_ADD_MANY(site, 100 * served, served);
        tmk_snapshot_end();
    }
}

/* alone REQUESTS PAUSE_US [REASON] */
SCENARIO(alone) {
    start();
    /* So that one site has other numbers in other traces. */
    for (uint32_t line = 0; line < number_in(arguments[0]) % 7; line++) {
        allocate("pad", 100 + line, 0);
    }
    load();
    serve(number_in(arguments[0]), number_in(arguments[1]), arguments[2] ? arguments[2] : "full");
}

/* forks blocks|snapshots CHILDREN. Child N serves 10 N requests, and the parent none. */
SCENARIO(forks) {
    start();
    follows_blocks = strcmp(arguments[0], "blocks") == 0;
    load();
    serve(0, 0, NULL);
    for (uint64_t child = 1; child <= number_in(arguments[1]); child++) {
        const pid_t pid = fork();
        if (!pid) {
            serve(10 * child, 0, "full");
            exit(0);
        }
        await_success(pid);
    }
}

/* One child serves 10 requests. The other and the parent allocate nothing. */
SCENARIO(delegates) {
    start();
    follows_blocks = true;
    for (uint64_t child = 0; child < 2; child++) {
        const pid_t pid = fork();
        if (!pid) {
            emit_step(0, 0);
            serve(10 * child, 0, "full");
            exit(0);
        }
        await_success(pid);
    }
}

/* Takes lines of REQUESTS PAUSE_US, and answers each. */
SCENARIO(listens) {
    start();
    follows_blocks = true;
    load();
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        serve(number_in(line), number_in(strchr(line, ' ')), "full");
        tell("served", served);
    }
}

MAIN(NAMED(alone), NAMED(forks), NAMED(delegates), NAMED(listens))
