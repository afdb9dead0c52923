/* Pairs the records that begin and end phases into spans. */
#pragma once

#include "model/trace.h"

enum {
    PHASE_DEPTH_LIMIT = 256, /* nested phases on one thread */
    CONCURRENT_LIMIT = 1024, /* open concurrent phases of one type */
};

struct span {
    const struct record_type *type;
    const struct span *parent; /* the open phase around it, or NULL */
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t children_ns; /* in the whole phases directly inside it */
    uint32_t thread;      /* where it began */
    uint32_t pause_depth; /* how many pauses are open around it */
    uint32_t tag;         /* what the listener's `begin` returned */
    bool milestone;
    bool whole; /* if not, it is left out, and `end_ns` means nothing */
};

/* Whether an ended span belongs in the figures. Before the trace's starting times only some
   threads' records survive, which would skew them all. */
static inline bool span_counts(const struct span *span, const struct trace *trace) {
    const bool is_pause = span->type->phase == PHASE_PAUSE;
    return span->whole &&
           span->begin_ns >= (is_pause ? trace->pauses_from_ns : trace->phases_from_ns);
}

/* Every span that begins also ends, inner ones first. Whole spans end in time order. A span lasts
   only for the call. */
struct span_listener {
    uint32_t (*begin)(void *context, const struct span *span);
    void (*end)(void *context, const struct span *span);
    void *context;
};

struct phases_left_out {
    uint64_t unbalanced; /* a beginning or an end that the program never matched */
    uint64_t cut;        /* one end fell where the trace has no records */
    uint64_t too_deep;   /* past one of the limits above */
    uint64_t unfinished; /* concurrent, and under way at the end, which is no mistake */
};

/* One thread's open phases, outermost first. */
struct span_stack {
    struct span *spans;
    uint32_t depth;
    uint32_t capacity; /* at most PHASE_DEPTH_LIMIT */
};

static inline struct span *span_stack_innermost(const struct span_stack *stack) {
    return stack->depth ? &stack->spans[stack->depth - 1] : NULL;
}

/* Leaves the tag to the caller. */
static inline struct span *span_stack_push(struct span_stack *stack, const struct record *record) {
    const bool nested = stack->depth > 0;
    const struct span *parent = span_stack_innermost(stack);
    struct span *span = &stack->spans[stack->depth++];
    *span = (struct span){
        .type = record->type,
        .parent = parent,
        .begin_ns = record->time_ns,
        .thread = record->thread,
        .pause_depth = nested ? parent->pause_depth + (parent->type->phase == PHASE_PAUSE) : 0,
        .milestone = record->role == ROLE_NEXT,
    };
    return span;
}

/* Ends the innermost phase as a whole one. */
static inline const struct span *span_stack_pop(struct span_stack *stack, uint64_t time_ns) {
    struct span *span = &stack->spans[--stack->depth];
    if (stack->depth) {
        span[-1].children_ns += time_ns - span->begin_ns;
    }
    span->end_ns = time_ns;
    span->whole = true;
    return span;
}

struct matcher *matcher_new(const struct trace *trace, struct span_listener listener);
void matcher_free(struct matcher *matcher);

/* Takes every record in order, or at least those of phases, gaps and changes of recording. */
void matcher_add(struct matcher *matcher, const struct record *record);

/* For a listener in a hurry, which may itself push a phase that is not concurrent while the stack
   has room, and pop the innermost at its end. NULL if the thread's records must all be added. The
   stack lasts until the next record is. */
struct span_stack *matcher_lend_stack(struct matcher *matcher, uint32_t thread);

/* Gives up on the phases that are still open. */
struct phases_left_out matcher_finish(struct matcher *matcher);
