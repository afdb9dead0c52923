/* Records what its arguments say, one step after another:

       keep FUNCTION FILE LINE BYTES   a block that is never freed
       free FUNCTION FILE LINE BYTES   one that is freed at once
       walk BYTES                      a snapshot, with no side table
       collect BYTES                   a collection that leaves so much alive
       threads COUNT                   each keeps a byte, and makes no timed record
       survive BYTES, promote BYTES    in the next collection
       pauses COUNT, ticks COUNT, depth VALUE, off KIND, warn SENTENCE
       suspend, unbalanced, misuse, kill */
#include <tickmark.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_COUNTER(ticks, "A counter")
TMK_GAUGE(depth, bytes, "A gauge")

static uint64_t number(const char *text) { return strtoull(text, NULL, 10); }

static void allocate(char **words, bool keep) {
    static uintptr_t address;
    const uint64_t bytes = number(words[3]);
    const tmk_place place = tmk_place_in_source(words[0], words[1], (uint32_t)number(words[2]));
    address += 1 << 24;
    tmk_block_allocated((void *)address, TMK_SITE_ALLOCATE(place, 0, bytes), bytes);
    if (!keep) {
        tmk_block_freed((void *)address);
    }
}

static bool take_plain_step(const char *step) {
    if (strcmp(step, "suspend") == 0) {
        tmk_pause();
        usleep(100);
        tmk_resume();
    } else if (strcmp(step, "unbalanced") == 0) {
        TMK_BEGIN(minor);
    } else if (strcmp(step, "misuse") == 0) {
        tmk_block_freed((void *)16);
    } else if (strcmp(step, "kill") == 0) {
        raise(SIGKILL);
    } else {
        return false;
    }
    return true;
}

static void *keep_a_byte(void *unused) {
    allocate((char *[]){"worker", "worker.c", "1", "1"}, true);
    return unused;
}

static void take_step(const char *step, const char *value) {
    if (strcmp(step, "pauses") == 0) {
        for (uint64_t left = number(value); left; left--) {
            TMK_BEGIN(minor);
            TMK_END(minor);
        }
    } else if (strcmp(step, "walk") == 0) {
        tmk_snapshot_begin(NULL);
        TMK_SNAPSHOT_ADD(0, number(value));
        tmk_snapshot_end();
    } else if (strcmp(step, "collect") == 0) {
        struct tmk_collection collection = TMK_COLLECTION_INIT;
        collection.live_bytes = collection.allocated_bytes = number(value);
        collection.heap_bytes = 2 * collection.live_bytes;
        tmk_collection_record(&collection);
    } else if (strcmp(step, "ticks") == 0) {
        TMK_ADD(ticks, number(value));
    } else if (strcmp(step, "depth") == 0) {
        TMK_SET(depth, number(value));
    } else if (strcmp(step, "off") == 0) {
        tmk_kind_clear(value);
    } else if (strcmp(step, "threads") == 0) {
        for (uint64_t count = number(value); count > 0; count--) {
            pthread_t thread;
            pthread_create(&thread, NULL, keep_a_byte, NULL);
            pthread_join(thread, NULL);
        }
    } else if (strcmp(step, "survive") == 0 || strcmp(step, "promote") == 0) {
        TMK_SURVIVED(0, number(value), *step == 'p');
    } else if (strcmp(step, "warn") == 0) {
        tmk_warning(value);
    } else {
        abort();
    }
}

int main(int count, char **arguments) {
    tmk_start(NULL);
    for (char **word = arguments + 1; word < arguments + count; word++) {
        if (strcmp(*word, "keep") == 0 || strcmp(*word, "free") == 0) {
            allocate(word + 1, **word == 'k');
            word += 4;
        } else if (!take_plain_step(*word)) {
            take_step(word[0], word[1]);
            word++;
        }
    }
    return 0;
}
