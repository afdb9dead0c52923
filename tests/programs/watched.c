/* Programs for dump --follow and top to watch. */
#include "scenario.h"

#include <signal.h>

TMK_EVENT(note, notes, "Texts", (str, copied), (interned, kept))
TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_PHASE(roots, 0, "A part of it")
TMK_COUNTER(entered, "Ticks")
TMK_GAUGE(depth, u64, "A gauge")

#define MEBIBYTE (UINT64_C(1) << 20)

static uint64_t rounds;

static void sleep_us(long microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

static void collect(long microseconds) {
    TMK_BEGIN(minor);
    TMK_BEGIN(roots);
    sleep_us(microseconds);
    TMK_END(roots);
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.heap_bytes = 64 * MEBIBYTE;
    collection.live_bytes = 12 * MEBIBYTE;
    tmk_collection_record(&collection);
    TMK_END(minor);
}

/* Fills a buffer in a few rounds, and keeps defining new strings. */
static void work(uint32_t source) {
    enum { STEPS = 700 };
    for (uint64_t round = 0; round < rounds; round++) {
        char text[40];
        snprintf(text, sizeof text, "round %d of %d", (int)round, (int)source);
        emit_steps(source, round * STEPS, (round + 1) * STEPS);
        TMK_EMIT_UNTIMED(note, text, tmk_intern(text));
        TMK_TICK(entered);
        collect(12000);
    }
}

static void visit(uint32_t source) {
    tmk_thread_name("visitor");
    emit_steps(source, 0, 3);
}

/* Three busy threads, short ones that take over each other's streams, and a main thread that is
   idle. It starts when it is given a line. */
SCENARIO(busy) {
    rounds = number_in(arguments[0]);
    start();
    emit_step(0, 0);
    CHECK(getchar() == '\n');
    struct worker workers[3];
    start_workers(workers, LENGTH(workers), 1, work);
    for (uint32_t source = 10; source < 30; source++) {
        run_workers(1, source, visit);
        sleep_us(15000);
    }
    join_workers(workers, LENGTH(workers));
    TMK_EMIT_UNTIMED(step, 0, 1, seal_of(0, 1));
    if (arguments[1]) {
        raise(SIGKILL);
    }
}

static void allocate(const char *function, uint64_t mebibytes) {
    const tmk_place place = tmk_place_in_source(function, "guest.src", (uint32_t)mebibytes);
    TMK_CALL(0, place);
    const tmk_site site = TMK_SITE_ALLOCATE(place, 0, mebibytes * MEBIBYTE);
    TMK_RETURN();
    tmk_snapshot_begin(NULL);
    TMK_SNAPSHOT_ADD(site, mebibytes * MEBIBYTE);
    tmk_snapshot_end();
}

static void obey(const char *word, uint64_t number) {
    static uint64_t steps;
    if (!strcmp(word, "steps")) {
        emit_steps(0, steps, steps + number);
        steps += number;
    } else if (!strcmp(word, "collect")) {
        collect((long)number * 1000);
    } else if (!strcmp(word, "begin")) {
        TMK_BEGIN(minor);
    } else if (!strcmp(word, "tick")) {
        TMK_ADD(entered, number);
        TMK_SET(depth, number + 1);
    } else if (!strcmp(word, "allocate")) {
        allocate("make_list", number);
    } else if (!strcmp(word, "hostile")) {
        tmk_thread_name("\033]0;owned\a");
        allocate("\033[2J\302\233\r\n\377", number);
    } else if (!strcmp(word, "print")) {
        for (uint64_t line = 0; line < number; line++) {
            fprintf(line % 2 ? stderr : stdout, "\033[1mline\033[0m %d\n", (int)line);
        }
    } else if (!strcmp(word, "exec")) {
        execlp("cat", "cat", (char *)NULL);
    } else {
        CHECK(!strcmp(word, "exit"));
        exit((int)number);
    }
}

/* Does what each line of its input says, which is a word and a number, and then says so. */
SCENARIO(obedient) {
    start();
    puts("ready");
    fflush(stdout);
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        char *space = strchr(line, ' ');
        CHECK(space);
        *space = 0;
        obey(line, number_in(space + 1));
        printf("did %s\n", line);
        fflush(stdout);
    }
}

MAIN(NAMED(busy), NAMED(obedient))
