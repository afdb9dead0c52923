/* Walks the whole stack with the compiler's own unwinder, where there are no rules to follow. */
#include "walk.h"

#if !UNWIND_BY_RULES

#include <errno.h>
#include <unwind.h>

struct progress {
    struct walk *walk;
    uintptr_t first_pc; /* the frames before it are the adapter's */
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    const struct progress *progress = argument;
    struct walk *walk = progress->walk;
    int interrupted = 0;
    const uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    if (!pc || (!walk->count && pc != progress->first_pc))
        return _URC_NO_REASON;
    if (walk->count == walk->capacity && !walk_grow(walk))
        return _URC_FATAL_PHASE1_ERROR;
    const struct rule *rule = rules_find(&walk->rules, pc + (interrupted != 0));
    walk->cut_short |= rule->form == RULE_MISSING;
    walk->frames[walk->count++] =
        (struct frame){.pc = pc + (interrupted != 0), .place = rule->place};
    return _URC_NO_REASON;
}

size_t walk_from(struct walk *walk, const struct unwind_origin *origin) {
    const int errno_before = errno;
    bounds_extend(&walk->bounds, (uintptr_t)__builtin_frame_address(0));
    walk->count = 0;
    const _Unwind_Reason_Code end = _Unwind_Backtrace(visit, &(struct progress){walk, origin->pc});
    walk->cut_short |= end != _URC_END_OF_STACK || !walk->count;
    for (size_t inner = 0; inner < walk->count / 2; inner++) {
        const struct frame frame = walk->frames[inner];
        walk->frames[inner] = walk->frames[walk->count - 1 - inner];
        walk->frames[walk->count - 1 - inner] = frame;
    }
    errno = errno_before;
    return 0;
}

#endif
