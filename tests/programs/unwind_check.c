/* A library to preload. At each allocation it compares the unwinder's frames with libunwind's, and
   at exit it prints "WALKS DIFFERENT DEEPEST CUT_SHORT REUSED CACHED" to the file UNWIND_RESULT.
   The cache of paths keeps a digest of each stack in place of its site. */
#define UNW_LOCAL_ONLY
#include "../../src/hosts/unwind/modules.h"
#include "../../src/hosts/unwind/pages.h"
#include "../../src/hosts/unwind/paths.h"
#include "../../src/hosts/unwind/table.h"

#include <dlfcn.h>
#include <libunwind.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME_LIMIT 200000

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static _Thread_local struct {
    struct walk walk;
    struct paths paths;
    void **expected;
    uint32_t generation;
    volatile bool busy;
} own __attribute__((tls_model("initial-exec")));

static _Atomic size_t walks, different, deepest, cut_short, reused, cached;
static bool started;
static bool thorough; /* libunwind takes single steps, and places are checked too */
static bool alone;    /* the stack is one that libunwind might fault on */

/* Gives the address of an interrupted frame plus 1, as the unwinder does. */
static size_t step_through(void) {
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    size_t count = 0;
    do {
        unw_word_t pc;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        own.expected[count++] = (void *)(pc + (unw_is_signal_frame(&cursor) > 0));
    } while (count < FRAME_LIMIT && unw_step(&cursor) > 0);
    return count;
}

static bool matches(const struct frame *frame, uintptr_t pc) {
    struct module module;
    return frame->pc == pc &&
           (!thorough || !module_find(pc, &module) || frame->place == tmk_place_in_code(pc - 1));
}

/* Where there is no table, libunwind goes on by guessing, and the unwinder does not. */
static bool agrees(struct walk *walk, uintptr_t first_pc) {
    size_t count = thorough ? step_through() : (size_t)unw_backtrace(own.expected, FRAME_LIMIT);
    void **expected = own.expected;
    while (count && (uintptr_t)*expected != first_pc)
        expected++, count--;
    while (count && !expected[count - 1])
        count--;
    struct module module;
    const uintptr_t last = walk->frames[0].pc - 1;
    struct row row;
    const bool has_row = module_find(last, &module) && table_find_row(&module, last, &row);
    if (count < walk->count || (count > walk->count && has_row))
        return false;
    for (size_t i = 0; i < walk->count; i++) {
        if (!matches(&walk->frames[walk->count - 1 - i], (uintptr_t)expected[i]))
            return false;
    }
    return true;
}

static bool cache_agrees(const struct walk *walk, const struct unwind_origin *caller,
                         tmk_object_type type) {
    uint64_t mixed = type;
    for (size_t i = 0; i < walk->count; i++)
        mixed = (mixed ^ mixed >> 29 ^ walk->frames[i].pc) * UINT64_C(0x9e3779b97f4a7c15);
    const tmk_site digest = (tmk_site)(mixed >> 32) | 1;
    struct path_search search;
    const tmk_site found = paths_find(&own.paths, caller, type, &search);
    if (!found)
        paths_add(&own.paths, &search, walk, digest);
    cached += found != 0;
    return !found || found == digest;
}

static void check(struct unwind_origin caller, size_t size) {
    if (!started || own.busy)
        return;
    own.busy = true;
    struct walk *walk = &own.walk;
    if (!own.expected) {
        own.expected = pages_take(FRAME_LIMIT * sizeof *own.expected);
        bounds_init(&walk->bounds);
        walk_grow(walk);
    }
    if (!walk->count || own.generation != modules_generation) {
        own.generation = modules_generation;
        rules_reset(&walk->rules);
        walk_forget(walk);
        paths_forget(&own.paths);
        unw_flush_cache(unw_local_addr_space, 0, 0);
    }
    walk->cut_short = false;
    reused += walk_from(walk, &caller) > 0;
    walks++;
    cut_short += walk->cut_short;
    if (walk->count > deepest)
        deepest = walk->count;
    if (!cache_agrees(walk, &caller, size > 64) || (!alone && !agrees(walk, caller.pc)))
        different++;
    own.busy = false;
}

void *malloc(size_t size) {
    check(UNWIND_CALLER, size);
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    check(UNWIND_CALLER, size);
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    check(UNWIND_CALLER, size);
    return __libc_realloc(block, size);
}

int dlclose(void *library) {
    int (*original)(void *) = __extension__(int (*)(void *)) dlsym(RTLD_NEXT, "dlclose");
    const int result = original(library);
    unwind_check_modules();
    return result;
}

__attribute__((constructor)) static void start(void) {
    thorough = getenv("UNWIND_THOROUGH");
    alone = getenv("UNWIND_ALONE");
    started = true;
}

__attribute__((destructor)) static void tell(void) {
    started = false;
    FILE *file = fopen(getenv("UNWIND_RESULT"), "w");
    fprintf(file, "%zu %zu %zu %zu %zu %zu\n", walks, different, deepest, cut_short, reused,
            cached);
    fclose(file);
}
