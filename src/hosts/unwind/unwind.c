/* Gives each thread a walker, and keeps the thread's calls in the tree equal to its frames. */
#include "unwind.h"

#include "modules.h"
#include "pages.h"
#include "paths.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* It passes to a later thread, with the rules that it has learnt. */
struct walker {
    struct walk walk;
    struct paths paths;
    uint32_t generation; /* of the modules that its rules are from */
    size_t reported;     /* how many of its frames the tree has as calls */
    tmk_depth base;      /* the tree's depth without them */
    _Atomic uintptr_t stack_bytes;
    atomic_bool taken;
    struct walker *older;
};

static _Atomic(struct walker *) newest;
static _Thread_local struct walker *own __attribute__((tls_model("initial-exec")));
static pthread_key_t key;
static bool has_key;

/* False once calls have been switched off or on. */
static inline bool tree_has_frames(const struct walker *walker) {
    return tmk_call_depth() == walker->base + walker->reported;
}

static void give_back(void *argument) {
    struct walker *walker = argument;
    if (tree_has_frames(walker))
        tmk_call_unwind(walker->base);
    own = NULL;
    paths_forget(&walker->paths);
    walker->stack_bytes = 0;
    walker->taken = false;
}

static void make_key(void) { has_key = pthread_key_create(&key, give_back) == 0; }

static struct walker *vacant_walker(void) {
    for (struct walker *walker = newest; walker; walker = walker->older) {
        if (!walker->taken && !atomic_exchange(&walker->taken, true))
            return walker;
    }
    struct walker *walker = pages_take(sizeof *walker);
    if (!walker)
        return NULL;
    walker->taken = true;
    walker->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &walker->older, walker))
        continue;
    return walker;
}

__attribute__((cold)) static struct walker *take_walker(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct walker *walker = vacant_walker();
    if (!walker)
        return NULL;
    struct walk *walk = &walker->walk;
    if ((!walk->rules.slots && !rules_reset(&walk->rules)) || (!walk->frames && !walk_grow(walk))) {
        walker->taken = false;
        return NULL;
    }
    walk_forget(walk);
    bounds_init(&walk->bounds);
    walker->reported = 0;

    const int errno_before = errno;
    pthread_once(&once, make_key);
    if (has_key)
        pthread_setspecific(key, walker);
    errno = errno_before;
    return own = walker;
}

static void warn_of_short_stacks(void) {
    static atomic_bool warned;
    if (!warned && !atomic_exchange(&warned, true))
        tmk_warning_about_(
            TMK_ABOUT_CALLS_,
            "Some stacks lack their outer frames, because generated code or code with no "
            "usable unwind table is in the way.");
}

static inline void report_calls(struct walker *walker, size_t unchanged) {
    if (!tree_has_frames(walker)) {
        walker->base = tmk_call_depth();
        walker->reported = 0;
    }
    const struct frame *frames = walker->walk.frames;
    const size_t calls = walker->walk.count - 1;
    size_t kept = unchanged < calls ? unchanged : calls;
    if (kept < walker->reported)
        tmk_call_unwind(walker->base + kept);
    else
        kept = walker->reported;
    for (; kept < calls; kept++)
        TMK_CALL(frames[kept].place, 0);
    walker->reported = calls;
}

__attribute__((noinline)) static tmk_site site_by_walking(struct walker *walker,
                                                          const struct unwind_origin *caller,
                                                          const struct path_search *search,
                                                          uint64_t bytes) {
    struct walk *walk = &walker->walk;
    const size_t unchanged = walk_from(walk, caller);
    atomic_store_explicit(&walker->stack_bytes, walk->bounds.top - walk->bounds.low,
                          memory_order_relaxed);
    if (walk->cut_short)
        warn_of_short_stacks();
    if (!walk->count)
        return TMK_SITE_ALLOCATE(0, search->key.type, bytes);
    report_calls(walker, unchanged);
    const tmk_site site =
        TMK_SITE_ALLOCATE(walk->frames[walk->count - 1].place, search->key.type, bytes);
    if (tree_has_frames(walker))
        paths_add(&walker->paths, search, walk, site);
    return site;
}

tmk_site unwind_site(const struct unwind_origin *caller, tmk_object_type type, uint64_t bytes) {
    struct walker *walker = own ? own : take_walker();
    if (!walker)
        return TMK_SITE_ALLOCATE(0, type, bytes);

    const uint32_t generation = modules_generation;
    if (walker->generation != generation) {
        walker->generation = generation;
        rules_reset(&walker->walk.rules);
        walk_forget(&walker->walk);
        paths_forget(&walker->paths);
    }
    struct path_search search;
    const tmk_site site = paths_find(&walker->paths, caller, type, &search);
    return site ? TMK_SITE_REPEAT(site, bytes) : site_by_walking(walker, caller, &search, bytes);
}

uint64_t unwind_stack_bytes(void) {
    uint64_t bytes = 0;
    for (const struct walker *walker = newest; walker; walker = walker->older)
        bytes += walker->stack_bytes;
    return bytes;
}
