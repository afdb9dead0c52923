/* A runtime that does what its standard input says: on each line a word and up to four numbers.
   tests/tree_model.py writes such scripts, and works out what their traces must hold. */
#include "scenario.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>

enum { LINES = 100, PLACES = 1 << 16, OBJECTS = 1 << 16, HANDLES = 256, THREADS = 8 };

static struct object {
    tmk_site site;
    uint64_t bytes;
} objects[OBJECTS];

static tmk_depth handlers[HANDLES];
static struct tmk_coroutine *coroutines[HANDLES];

/* Line n is in the function "f" followed by n / 100. A line past the table is passed on raw. */
static tmk_place place_at(uint64_t line) {
    static tmk_place places[PLACES];
    if (line >= PLACES || !line) {
        return (tmk_place)line;
    }
    if (!places[line]) {
        char name[16];
        snprintf(name, sizeof name, "f%d", (int)(line / LINES));
        places[line] = tmk_place_in_source(name, "script", (uint32_t)line);
    }
    return places[line];
}

static tmk_object_type type_numbered(uint64_t number) {
    return tmk_object_type_named(number ? (char[]){'t', (char)('0' + number), 0} : NULL);
}

static const void *address_of(uint64_t number) { return (const void *)(uintptr_t)number; }

static bool is_not_a_multiple(void *divisor, const void *address) {
    return (uintptr_t)address % *(uint64_t *)divisor;
}

static const char *const kinds[] = {"call", "heap"};

#define IS(text) (strcmp(word, text) == 0)

static bool obey_on_calls(const char *word, const uint64_t *numbers) {
    if (IS("call")) {
        TMK_CALL(place_at(numbers[0]), place_at(numbers[1]));
    } else if (IS("tail")) {
        TMK_TAIL_CALL(place_at(numbers[0]), place_at(numbers[1]));
    } else if (IS("return")) {
        TMK_RETURN();
    } else if (IS("try")) {
        handlers[numbers[0]] = tmk_call_depth();
    } else if (IS("catch")) {
        tmk_call_unwind(handlers[numbers[0]]);
    } else if (IS("new")) {
        CHECK((coroutines[numbers[0]] = tmk_coroutine_new()));
    } else if (IS("switch")) {
        tmk_coroutine_switch(coroutines[numbers[0]]);
    } else if (IS("drop")) {
        tmk_coroutine_free(coroutines[numbers[0]]);
    } else {
        return false;
    }
    return true;
}

static bool obey_on_objects(const char *word, const uint64_t *numbers) {
    struct object *object = &objects[numbers[0] % OBJECTS];
    if (IS("allocate")) {
        object->site =
            TMK_SITE_ALLOCATE(place_at(numbers[1]), type_numbered(numbers[2]), numbers[3]);
        object->bytes = numbers[3];
        CHECK(object->site >> TMK_SITE_BITS == 0);
    } else if (IS("repeat")) {
        TMK_SITE_REPEAT(object->site, numbers[1]);
    } else if (IS("forge")) {
        *object = (struct object){(tmk_site)numbers[1], numbers[2]};
    } else if (IS("survived")) {
        TMK_SURVIVED(object->site, object->bytes, numbers[1]);
    } else if (IS("helped")) {
        tmk_survivors_flush();
    } else if (IS("collected")) {
        tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT);
    } else if (IS("begin")) {
        tmk_snapshot_begin("walked");
    } else if (IS("add")) {
        TMK_SNAPSHOT_ADD(object->site, object->bytes);
    } else if (IS("end")) {
        tmk_snapshot_end();
    } else if (IS("request")) {
        tmk_snapshot_request();
    } else if (IS("due")) {
        CHECK(tmk_snapshot_is_due() == numbers[0]);
    } else if (IS("enter")) {
        tmk_block_allocated(address_of(numbers[1]), object->site, object->bytes);
    } else if (IS("move")) {
        tmk_block_moved(address_of(numbers[0]), address_of(numbers[1]));
    } else if (IS("free")) {
        tmk_block_freed(address_of(numbers[0]));
    } else if (IS("sweep")) {
        tmk_blocks_sweep(is_not_a_multiple, &(uint64_t){numbers[0]});
    } else if (IS("census")) {
        tmk_blocks_snapshot("census");
    } else {
        return false;
    }
    return true;
}

static void obey_on_session(const char *word, const uint64_t *numbers) {
    if (IS("pause")) {
        tmk_pause();
    } else if (IS("resume")) {
        tmk_resume();
    } else if (IS("clear")) {
        tmk_kind_clear(kinds[numbers[0]]);
    } else if (IS("set")) {
        tmk_kind_set(kinds[numbers[0]]);
    } else if (IS("flush")) {
        CHECK(tmk_flush() == 0);
    } else if (IS("restart")) {
        tmk_stop();
        start();
    } else if (IS("sleep")) {
        usleep((unsigned)numbers[0] * 1000);
    } else if (IS("limit")) {
        const rlim_t bytes = numbers[0] ? numbers[0] : RLIM_INFINITY;
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}) == 0);
    } else if (IS("fork")) {
        const pid_t child = fork(); /* which takes the rest of the script */
        if (child) {
            await_success(child);
            exit(0);
        }
    } else {
        CHECK(IS("kill"));
        raise(SIGKILL);
    }
}

/* One thread at a time reads the script. "thread n" hands it over, and "leave n" also ends the
   thread that had it. Thread 0 is the main one. */
static sem_t turns[THREADS];
static struct worker workers[THREADS];
static bool begun[THREADS] = {true};
static struct worker *leaving;

static void run_thread(uint32_t self);

static void await_turn(uint32_t self) {
    CHECK(sem_wait(&turns[self]) == 0);
    if (leaving) {
        join_workers(leaving, 1);
    }
}

static void obey(uint32_t self) {
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = NULL;
        const char *word = strtok_r(line, " \n", &rest);
        uint64_t numbers[4];
        for (size_t index = 0; index < LENGTH(numbers); index++) {
            numbers[index] = strtoull(rest, &rest, 10);
        }
        if (IS("thread") || IS("leave")) {
            const uint32_t next = (uint32_t)numbers[0];
            if (!begun[next]) {
                begun[next] = true;
                start_workers(&workers[next], 1, next, run_thread);
            }
            leaving = IS("leave") ? &workers[self] : NULL;
            begun[self] = !leaving;
            sem_post(&turns[next]);
            if (IS("leave")) {
                return;
            }
            await_turn(self);
        } else {
            errno = EDOM;
            if (obey_on_calls(word, numbers) || obey_on_objects(word, numbers)) {
                CHECK(errno == EDOM);
            } else {
                obey_on_session(word, numbers);
            }
        }
    }
    exit(0);
}

static void run_thread(uint32_t self) {
    await_turn(self);
    obey(self);
}

int main(void) {
    for (size_t index = 0; index < THREADS; index++) {
        sem_init(&turns[index], 0, 0);
    }
    start();
    obey(0);
}
