/* Gives each thread a walker, and keeps the thread's calls in the tree equal to its frames. */
#include "unwind.h"

#include "modules.h"
#include "pages.h"
#include "walk.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* It passes to a later thread, with the rules that it has learnt. */
struct walker {
    struct walk walk;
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

static void give_back(void *argument) {
    struct walker *walker = argument;
    if (tmk_call_depth() == walker->base + walker->reported)
        tmk_call_unwind(walker->base);
    own = NULL;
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
    const tmk_depth depth = tmk_call_depth();
    if (depth != walker->base + walker->reported) { /* recording has been switched */
        walker->base = depth;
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

tmk_site unwind_site(const struct unwind_origin *caller, tmk_object_type type, uint64_t bytes) {
    struct walker *walker = own ? own : take_walker();
    if (!walker)
        return TMK_SITE_ALLOCATE(0, type, bytes);

    struct walk *walk = &walker->walk;
    const uint32_t generation = modules_generation;
    if (walker->generation != generation) {
        walker->generation = generation;
        rules_reset(&walk->rules);
        walk_forget(walk);
    }
    const size_t unchanged = walk_from(walk, caller);
    atomic_store_explicit(&walker->stack_bytes, walk->bounds.top - walk->bounds.low,
                          memory_order_relaxed);
    if (walk->cut_short)
        warn_of_short_stacks();
    if (!walk->count)
        return TMK_SITE_ALLOCATE(0, type, bytes);
    report_calls(walker, unchanged);
    return TMK_SITE_ALLOCATE(walk->frames[walk->count - 1].place, type, bytes);
}

uint64_t unwind_stack_bytes(void) {
    uint64_t bytes = 0;
    for (const struct walker *walker = newest; walker; walker = walker->older)
        bytes += walker->stack_bytes;
    return bytes;
}
