/* A host as a user once wrote it, which made the golden traces. Add to it, but change nothing that
   is here: docs/compatibility.md. All its figures but the times are the same in every run. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <tickmark.h>

TMK_EVENT(numbers, demo, "Each type of number", (u32, small), (u64, large), (i64, change),
          (f64, ratio), (bool, moved), (bytes, size), (ptr, pool), (addr, base),
          (enum(young, old), age))
TMK_EVENT(texts, demo, "Each type of text", (str, copied), (chars, counted), (interned, kept))
TMK_EVENT(filler, filling, "Fills a ring", (u32, number))
TMK_EVENT(muted, muting, "Its kind is switched off")
TMK_PHASE(collect, TMK_PAUSE, "A pause")
TMK_PHASE(scan, 0, "A milestone")
TMK_PHASE(sweep, TMK_CONCURRENT, "Beside the program")
TMK_GAUGE(resident, bytes, "Resident memory")
TMK_GAUGE(resident_code, bytes, "A part of it")
TMK_COUNTER(barriers, "A counter")
TMK_COUNTER_IN(entered, entries, "A counter in a group")
TMK_TOTAL(lengths, entries, "A total")
TMK_HISTOGRAM(arities, returns, "A histogram", 2, 2)
TMK_LOG_HISTOGRAM(sizes, returns, "A logarithmic histogram")
TMK_ALLOCATION_CLASS(thunk, "A class")

#define AT(address) ((const void *)(uintptr_t)(address))
#define LINE(function, line) tmk_place_in_source(function, "shop.x", line)

static tmk_site allocate(tmk_place point, uintptr_t address, uint64_t bytes) {
    TMK_CALL(LINE("main", 2), LINE("stock", 10));
    TMK_TAIL_CALL(LINE("stock", 11), LINE("make", 20));
    const tmk_site site = TMK_SITE_ALLOCATE(point, tmk_object_type_named("pair"), bytes);
    TMK_RETURN();
    TMK_ALLOCATION(bytes);
    tmk_block_allocated(AT(address), site, bytes);
    return site;
}

/* Round N keeps 100 N bytes, and frees 24 at once. */
static void mutate(uint32_t round) {
    static uintptr_t kept;
    TMK_EMIT(numbers, round, UINT64_MAX, -7, 0.25, true, 4096, AT(0x10), 0xac6000, 1);
    TMK_EMIT_UNTIMED(texts, round == 2 ? NULL : "copied", tmk_chars("counted", 5),
                     tmk_intern("kept"));
    TMK_EMIT(muted);
    TMK_TICK(entered);
    TMK_ADD(barriers, 10);
    TMK_OBSERVE(lengths, round);
    TMK_OBSERVE(arities, 2 * round);
    TMK_OBSERVE(sizes, 100 * round);
    TMK_CLASS_ALLOCATE(thunk, 1, round, 2);
    const struct tmk_code code = tmk_code_register(LINE("make", 20));
    TMK_CODE_ENTER(code);
    TMK_CODE_ALLOCATE(code, 24);
    TMK_SURVIVED(allocate(LINE("make", 21), kept += 0x1000, 100 * round), 100 * round, round > 1);
    allocate(tmk_place_in_code((uintptr_t)&allocate), 0x100, 24);
    tmk_block_freed(AT(0x100));
}

static void collect_garbage(uint32_t round) {
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.reason = "heap full";
    collection.generation = 1;
    collection.heap_bytes = 1000 * round;
    collection.live_bytes = 50 * round * (round + 1);
    collection.allocated_bytes = 100 * round + 24;
    collection.copied_bytes = 100 * round;
    collection.promoted_bytes = round > 1 ? 100 * round : 0;
    TMK_BEGIN(collect);
    TMK_BEGIN(tmk_stop_threads);
    TMK_END(tmk_stop_threads);
    TMK_NEXT(scan);
    TMK_SET(resident, 8192);
    TMK_SET(resident_code, 4096);
    if (tmk_snapshot_is_due()) {
        tmk_blocks_snapshot("after a collection");
    }
    tmk_collection_record(&collection);
    TMK_END(collect);
}

static void work(void) {
    tmk_kind_clear("muting");
    tmk_thread_name("mutator");
    tmk_label(AT(0x10), "nursery");
    tmk_mark("warmed up");
    for (uint32_t round = 1; round <= 3; round++) {
        mutate(round);
        collect_garbage(round);
        TMK_BEGIN(sweep);
        TMK_END(sweep);
    }
    tmk_overhead_begin();
    tmk_overhead_end();
}

static void fill(void) {
    for (uint32_t number = 0; number < 10000; number++) {
        TMK_EMIT_UNTIMED(filler, number);
    }
}

/* Gives reports something to warn of. */
static void misbehave(void) {
    tmk_warning("The sweep is a guess.");
    TMK_RETURN();
    tmk_call_unwind(9);
    TMK_CALL(400000, 400000);
    tmk_block_allocated(AT(0x1000), 900000, 8);
    tmk_block_freed(AT(0x20));
    tmk_snapshot_end();
    tmk_snapshot_begin(NULL);
    tmk_snapshot_begin(NULL);
    TMK_BLOCK_SAMPLED(AT(0x9000), TMK_SITE_ALLOCATE(LINE("main", 3), 0, 8), 8, 10);
    TMK_END(collect);
    TMK_BEGIN(collect);
    tmk_pause();
    tmk_resume();
    tmk_snapshot_end();
    TMK_BEGIN(sweep);
}

static void print_threads(void) {
    int entries = 0;
    DIR *tasks = opendir("/proc/self/task");
    while (readdir(tasks)) {
        entries++;
    }
    closedir(tasks);
    printf("%d\n", entries - 2);
}

static int print_bytes(void *context, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, context) != size;
}

/* Each argument is a step. */
int main(int count, char **steps) {
    const struct tmk_config configured = {
        .kinds = "all,-demo",
        .output = print_bytes,
        .context = stdout,
        .flight_bytes = 64 << 10,
        .options = TMK_FLIGHT | TMK_START_PAUSED | TMK_PRIVATE_BUFFERS | TMK_NO_WRITER_THREAD |
                   TMK_NO_STOP_AT_EXIT,
        .node_limit = 1000,
        .snapshots = "never",
    };
    if (tmk_start(count > 1 && strcmp(steps[1], "configured") == 0 ? &configured : NULL) != 0) {
        return 1;
    }
    while (*++steps) {
        if (strcmp(*steps, "configured") == 0) {
            tmk_resume();
        } else if (strcmp(*steps, "work") == 0) {
            work();
        } else if (strcmp(*steps, "fill") == 0) {
            fill();
        } else if (strcmp(*steps, "misbehave") == 0) {
            misbehave();
        } else if (strcmp(*steps, "flush") == 0) {
            tmk_flush();
        } else if (strcmp(*steps, "threads") == 0) {
            print_threads();
        } else if (strcmp(*steps, "constants") == 0) {
            printf("%d %d %d %d %d %d %d\n", TMK_FLIGHT, TMK_START_PAUSED, TMK_PRIVATE_BUFFERS,
                   TMK_NO_WRITER_THREAD, TMK_NO_STOP_AT_EXIT, TMK_SITE_BITS, TMK_STRING_LIMIT);
        } else if (strcmp(*steps, "die") == 0) {
            raise(SIGKILL);
        }
    }
    tmk_stop();
    return 0;
}
