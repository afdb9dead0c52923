/* Keeps each thread's calls in the tree equal to its Scheme frames. It remembers the frames of the
   last allocation, checks that their return addresses are still in place, and walks only the new.
   Frames with no source are left out, and so is a frame that repeats the one before. */
#include "guile.h"
#include "layout.h"
#include "places.h"

#include <errno.h>
#include <gc/gc_inline.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

/* Recursion must not take time in proportion to the square of its depth. So of a procedure that
   calls itself only the first and last frames are checked, and of other deep stacks this many at
   each end. */
#define CHECKED_AT_EACH_END ((size_t)64)

struct check {
    ptrdiff_t offset; /* from the top of the stack, which Guile moves when the stack grows */
    uintptr_t return_address;
};

struct frame {
    struct check is;
    uint32_t checks; /* how many cover the frames outside it */
    uint32_t calls;  /* how many are shown, up to and with this frame */
    tmk_place place; /* of the last of them */
};

/* Its lists begin with the outermost, and none is longer than `frames`. */
struct guile_thread {
    const struct vm *vm;
    struct frame *frames; /* the first stands for the root */
    struct check *checks;
    tmk_place *calls;
    size_t count; /* of the frames */
    size_t capacity;
    size_t reported;                 /* how many of the calls the tree has */
    struct tmk_coroutine *coroutine; /* keeps these calls apart from the native ones */
    bool in_scheme;                  /* the coroutine is in use */
};

_Thread_local struct guile_thread *guile_self __attribute__((tls_model("initial-exec")));

static pthread_key_t key;
static bool has_key;

static void release(void *argument) {
    struct guile_thread *thread = argument;
    guile_self = NULL;
    if (thread->coroutine)
        tmk_coroutine_free(thread->coroutine);
    free(thread->frames);
    free(thread->checks);
    free(thread->calls);
    free(thread);
}

static void make_key(void) { has_key = pthread_key_create(&key, release) == 0; }

__attribute__((cold)) static bool grow(struct guile_thread *thread, size_t count) {
    const int errno_before = errno;
    struct frame *frames = realloc(thread->frames, 2 * count * sizeof *frames);
    thread->frames = frames ? frames : thread->frames;
    struct check *checks = frames ? realloc(thread->checks, 2 * count * sizeof *checks) : NULL;
    thread->checks = checks ? checks : thread->checks;
    tmk_place *calls = checks ? realloc(thread->calls, 2 * count * sizeof *calls) : NULL;
    thread->calls = calls ? calls : thread->calls;
    thread->capacity = calls ? 2 * count : thread->capacity;
    errno = errno_before;
    return calls;
}

/* Guile's free lists are members of its thread, which is an object of the collector's. */
static const struct vm *vm_with_list(void **list, size_t bytes, int kind,
                                     void *(*base_of)(void *)) {
    const size_t lists = kind == GC_I_PTRFREE ? offsetof(struct vm_thread, pointerless_free_lists)
                                              : offsetof(struct vm_thread, free_lists);
    const size_t offset = lists + (bytes / FREE_LIST_STEP_BYTES - 1) * sizeof *list;
    const struct vm_thread *owner = base_of(list);
    if (sizeof *list != VM_SLOT_BYTES || !owner || (uintptr_t)list - (uintptr_t)owner != offset)
        return NULL;
    const struct vm *vm = &owner->vm;
    const uintptr_t stack_bytes = (uintptr_t)vm->stack_top - (uintptr_t)vm->stack_bottom;
    return stack_bytes && stack_bytes == vm->stack_size * VM_SLOT_BYTES ? vm : NULL;
}

void guile_find_thread(void **list, size_t bytes, int kind, void *(*base_of)(void *)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct vm *vm = guile_is_loaded() ? vm_with_list(list, bytes, kind, base_of) : NULL;
    if (!vm)
        return;
    const int errno_before = errno;
    pthread_once(&once, make_key);
    struct guile_thread *thread = has_key && places_prepare() ? calloc(1, sizeof *thread) : NULL;
    if (thread && grow(thread, CHECKED_AT_EACH_END) && (thread->coroutine = tmk_coroutine_new()) &&
        pthread_setspecific(key, thread) == 0) {
        thread->vm = vm;
        thread->frames[thread->count++] = (struct frame){0};
        guile_self = thread;
    } else if (thread) {
        release(thread);
    }
    errno = errno_before;
}

static inline const struct vm_frame *frame_at(const char *top, ptrdiff_t offset) {
    return (const void *)(top + offset);
}

/* 0 at the outermost frame. */
static inline ptrdiff_t caller_of(const char *top, ptrdiff_t offset) {
    const uintptr_t link = frame_at(top, offset)->link;
    return link - 1 < (uintptr_t)-offset / VM_SLOT_BYTES ? offset + (ptrdiff_t)link * VM_SLOT_BYTES
                                                         : 0;
}

static inline uintptr_t difference(const struct check *check, const char *top) {
    return frame_at(top, check->offset)->return_address ^ check->return_address;
}

static inline bool all_hold(const struct check *checks, size_t count, const char *top) {
    const struct check *end = checks + count;
    uintptr_t differences = 0;
    for (; end - checks >= 4; checks += 4)
        differences |= difference(checks, top) | difference(checks + 1, top) |
                       difference(checks + 2, top) | difference(checks + 3, top);
    for (; checks < end; checks++)
        differences |= difference(checks, top);
    return !differences;
}

/* The offset of the outermost frame that has changed outside `frame`, or 0 if none has. */
static inline ptrdiff_t change_outside(const struct frame *frame, const struct check *checks,
                                       const char *top) {
    const size_t count = frame->checks;
    if (count <= 2 * CHECKED_AT_EACH_END
            ? all_hold(checks, count, top)
            : all_hold(checks, CHECKED_AT_EACH_END, top) &&
                  all_hold(checks + count - CHECKED_AT_EACH_END, CHECKED_AT_EACH_END, top))
        return 0;
    while (!difference(checks, top))
        checks++;
    return checks->offset;
}

/* Gives the innermost frame that is as it was, and how many there are now inside that. */
static inline struct frame *find_unchanged(const struct guile_thread *thread, const char *top,
                                           ptrdiff_t offset, size_t *fresh) {
    struct frame *frame = &thread->frames[thread->count - 1];
    for (*fresh = 0; offset; offset = caller_of(top, offset), ++*fresh) {
        while (frame->is.offset < offset)
            frame--;
        if (frame->is.offset != offset || difference(&frame->is, top))
            continue;
        const ptrdiff_t changed = change_outside(frame, thread->checks, top);
        if (!changed)
            return frame;
        while (frame->is.offset <= changed)
            frame--;
    }
    return thread->frames;
}

/* Fills in the rest of a frame from what it is, and from the frames outside it. */
static inline void describe(struct guile_thread *thread, struct frame *frame) {
    const struct frame *caller = frame - 1;
    const uintptr_t address = frame->is.return_address;
    const bool is_root = caller == thread->frames;
    const bool repeats = !is_root && address == caller->is.return_address;
    *frame = (struct frame){frame->is, caller->checks, caller->calls, caller->place};
    if (!is_root && !(repeats && address == caller[-1].is.return_address))
        thread->checks[frame->checks++] = caller->is;
    const tmk_place place = repeats ? 0 : place_at(address - sizeof(uint32_t));
    if (place && place != frame->place)
        thread->calls[frame->calls++] = frame->place = place;
}

/* Returns how many calls are as they were. */
static inline size_t update_frames(struct guile_thread *thread, const char *top, ptrdiff_t offset) {
    size_t fresh;
    const size_t kept = (size_t)(find_unchanged(thread, top, offset, &fresh) - thread->frames);
    const size_t count = kept + 1 + fresh;
    if (count > thread->capacity && !grow(thread, count)) {
        tmk_warning("Memory for the heap profile ran out, so some stacks lack their callers.");
        thread->count = 1;
        return 0;
    }
    struct frame *frames = thread->frames;
    thread->count = count;
    for (size_t index = count - 1; index > kept; index--, offset = caller_of(top, offset))
        frames[index].is = (struct check){offset, frame_at(top, offset)->return_address};
    for (size_t index = kept + 1; index < count; index++)
        describe(thread, &frames[index]);
    return frames[kept].calls;
}

static inline void report_calls(struct guile_thread *thread, size_t unchanged, size_t calls) {
    size_t reported = thread->reported;
    for (; reported > unchanged || reported > calls; reported--)
        TMK_RETURN();
    for (; reported < calls; reported++)
        TMK_CALL(thread->calls[reported], 0);
    thread->reported = calls;
}

bool guile_count(struct guile_thread *thread, tmk_object_type type, uint64_t bytes,
                 tmk_site *site) {
    const struct vm *vm = thread->vm;
    const ptrdiff_t offset = (ptrdiff_t)((uintptr_t)vm->fp - (uintptr_t)vm->stack_top);
    if (thread->in_scheme != (offset < 0)) {
        thread->in_scheme = offset < 0;
        tmk_coroutine_switch(thread->in_scheme ? thread->coroutine : NULL);
    }
    if (!thread->in_scheme)
        return false;
    const size_t unchanged = update_frames(thread, vm->stack_top, offset);
    const struct frame *innermost = &thread->frames[thread->count - 1];
    /* What has no source, such as a primitive, allocates on behalf of its caller. */
    const tmk_place own = place_at(vm->ip);
    const tmk_place point = own ? own : innermost->place;
    report_calls(thread, unchanged, innermost->calls - (point && point == innermost->place));
    *site = TMK_SITE_ALLOCATE(point, type, bytes);
    return true;
}
