#include "analyse/matcher.h"

struct stack {
    struct span_stack open;
    GHashTable *excess; /* open phases past the depth limit, counted by type; NULL if none */
    bool listed;        /* in `matcher.used_threads`, which none is while recording is off */
    bool interrupted; /* by a gap, so an end may lack its beginning through no fault of the host */
};

struct phase_state {
    GArray *concurrent;   /* of struct span: those open, oldest first; or NULL */
    uint64_t counted_out; /* were left out while open; their ends must not count again */
};

struct matcher {
    const struct trace *trace;
    struct span_listener listener;
    GArray *stacks;           /* of struct stack, by thread */
    GArray *phases;           /* of struct phase_state, by type */
    GArray *used_threads;     /* of uint32_t: all that may have a phase open */
    GArray *concurrent_types; /* of uint32_t */
    bool interrupted;         /* as for a stack, but of all threads */
    bool any_gap;
    bool recording;
    struct phases_left_out left_out;
};

static void clear_excess(struct stack *stack) {
    g_clear_pointer(&stack->excess, g_hash_table_unref);
}

static void clear_stack(void *stack) {
    clear_excess(stack);
    g_free(((struct stack *)stack)->open.spans);
}

static size_t excess_of(const struct stack *stack, const struct record_type *type) {
    return stack->excess ? GPOINTER_TO_SIZE(g_hash_table_lookup(stack->excess, type)) : 0;
}

static void set_excess(struct stack *stack, const struct record_type *type, size_t count) {
    if (!stack->excess) {
        stack->excess = g_hash_table_new(NULL, NULL);
    }
    if (count) {
        g_hash_table_insert(stack->excess, (void *)type, GSIZE_TO_POINTER(count));
    } else if (g_hash_table_remove(stack->excess, type) && !g_hash_table_size(stack->excess)) {
        clear_excess(stack);
    }
}

static void clear_phase(void *element) {
    struct phase_state *phase = element;
    if (phase->concurrent) {
        g_array_unref(phase->concurrent);
    }
}

struct matcher *matcher_new(const struct trace *trace, struct span_listener listener) {
    struct matcher *matcher = g_new(struct matcher, 1);
    *matcher = (struct matcher){
        .trace = trace,
        .listener = listener,
        .stacks = g_array_new(false, true, sizeof(struct stack)),
        .phases = g_array_new(false, true, sizeof(struct phase_state)),
        .used_threads = g_array_new(false, false, sizeof(uint32_t)),
        .concurrent_types = g_array_new(false, false, sizeof(uint32_t)),
        .interrupted = trace->overwritten,
        .recording = true,
    };
    g_array_set_clear_func(matcher->stacks, clear_stack);
    g_array_set_clear_func(matcher->phases, clear_phase);
    return matcher;
}

void matcher_free(struct matcher *matcher) {
    g_array_unref(matcher->stacks);
    g_array_unref(matcher->phases);
    g_array_unref(matcher->used_threads);
    g_array_unref(matcher->concurrent_types);
    g_free(matcher);
}

static struct stack *stack_of(struct matcher *matcher, uint32_t thread) {
    if (thread >= matcher->stacks->len) {
        g_array_set_size(matcher->stacks, thread + 1);
    }
    return &g_array_index(matcher->stacks, struct stack, thread);
}

static struct phase_state *phase_of(struct matcher *matcher, uint32_t type_index) {
    if (type_index >= matcher->phases->len) {
        g_array_set_size(matcher->phases, type_index + 1);
    }
    return &g_array_index(matcher->phases, struct phase_state, type_index);
}

static void complete(struct matcher *matcher, struct span *span, uint64_t time_ns) {
    span->end_ns = time_ns;
    span->whole = true;
    matcher->listener.end(matcher->listener.context, span);
}

static void leave_out(struct matcher *matcher, struct span *span, uint64_t *cause) {
    ++*cause;
    phase_of(matcher, span->type->index)->counted_out++;
    matcher->listener.end(matcher->listener.context, span);
}

static void count_lone_end(struct matcher *matcher, const struct record *record, bool after_gap) {
    struct phase_state *phase = phase_of(matcher, record->type->index);
    if (phase->counted_out) {
        phase->counted_out--;
    } else if (after_gap || matcher->interrupted) {
        matcher->left_out.cut++;
    } else {
        matcher->left_out.unbalanced++;
    }
}

static inline void complete_innermost(struct matcher *matcher, struct stack *stack,
                                      uint64_t time_ns) {
    matcher->listener.end(matcher->listener.context, span_stack_pop(&stack->open, time_ns));
}

static void leave_out_innermost(struct matcher *matcher, struct stack *stack, uint64_t *cause) {
    struct span *span = &stack->open.spans[--stack->open.depth];
    if (stack->open.depth) {
        span[-1].children_ns += span->children_ns;
    }
    leave_out(matcher, span, cause);
}

static void grow(struct span_stack *stack) {
    stack->capacity = MAX(2 * stack->capacity, 2);
    stack->spans = g_renew(struct span, stack->spans, stack->capacity);
    for (uint32_t depth = 1; depth < stack->depth; depth++) {
        stack->spans[depth].parent = &stack->spans[depth - 1];
    }
}

static void begin_nested(struct matcher *matcher, const struct record *record) {
    struct stack *stack = stack_of(matcher, record->thread);
    bool milestone = record->role == ROLE_NEXT;
    if (milestone && !stack->excess && stack->open.depth &&
        stack->open.spans[stack->open.depth - 1].milestone) {
        complete_innermost(matcher, stack, record->time_ns);
    }
    if (stack->open.depth == PHASE_DEPTH_LIMIT) {
        matcher->left_out.too_deep++;
        if (!milestone) {
            set_excess(stack, record->type, excess_of(stack, record->type) + 1);
        }
        return;
    }
    if (stack->open.depth == stack->open.capacity) {
        grow(&stack->open);
    }
    if (!stack->listed) {
        stack->listed = true;
        g_array_append_val(matcher->used_threads, record->thread);
    }
    struct span *span = span_stack_push(&stack->open, record);
    span->tag = matcher->listener.begin(matcher->listener.context, span);
}

static void end_nested(struct matcher *matcher, const struct record *record) {
    struct stack *stack = stack_of(matcher, record->thread);
    const size_t excess = excess_of(stack, record->type);
    if (excess) {
        set_excess(stack, record->type, excess - 1);
        return;
    }
    uint32_t depth = stack->open.depth;
    while (depth && stack->open.spans[depth - 1].type != record->type) {
        depth--;
    }
    if (!depth) {
        count_lone_end(matcher, record, stack->interrupted);
        return;
    }
    clear_excess(stack);
    while (stack->open.depth > depth) {
        if (stack->open.depth == depth + 1 && stack->open.spans[depth].milestone) {
            complete_innermost(matcher, stack, record->time_ns);
        } else {
            leave_out_innermost(matcher, stack, &matcher->left_out.unbalanced);
        }
    }
    complete_innermost(matcher, stack, record->time_ns);
}

static void begin_concurrent(struct matcher *matcher, const struct record *record) {
    struct phase_state *phase = phase_of(matcher, record->type->index);
    if (!phase->concurrent) {
        phase->concurrent = g_array_new(false, false, sizeof(struct span));
        g_array_append_val(matcher->concurrent_types, record->type->index);
    }
    GArray *open = phase->concurrent;
    if (open->len == CONCURRENT_LIMIT) {
        leave_out(matcher, &g_array_index(open, struct span, 0), &matcher->left_out.too_deep);
        g_array_remove_index(open, 0);
    }
    struct span span = {
        .type = record->type, .begin_ns = record->time_ns, .thread = record->thread};
    span.tag = matcher->listener.begin(matcher->listener.context, &span);
    g_array_append_val(open, span);
}

/* Ends the thread's own newest phase of this type, or failing that the oldest of any thread. */
static void end_concurrent(struct matcher *matcher, const struct record *record) {
    GArray *open = phase_of(matcher, record->type->index)->concurrent;
    if (!open || !open->len) {
        count_lone_end(matcher, record, matcher->any_gap);
        return;
    }
    uint32_t index = open->len - 1;
    while (index && g_array_index(open, struct span, index).thread != record->thread) {
        index--;
    }
    struct span *span = &g_array_index(open, struct span, index);
    if (record->type->keeps_thread && span->thread != record->thread) {
        count_lone_end(matcher, record, matcher->any_gap);
        return;
    }
    complete(matcher, span, record->time_ns);
    g_array_remove_index(open, index);
}

static void leave_out_stack(struct matcher *matcher, struct stack *stack, uint64_t *cause) {
    clear_excess(stack);
    while (stack->open.depth) {
        leave_out_innermost(matcher, stack, cause);
    }
}

static void leave_out_concurrent(struct matcher *matcher, uint64_t *cause) {
    for (uint32_t type = 0; type < matcher->concurrent_types->len; type++) {
        uint32_t type_index = g_array_index(matcher->concurrent_types, uint32_t, type);
        GArray *open = phase_of(matcher, type_index)->concurrent;
        for (uint32_t index = 0; index < open->len; index++) {
            leave_out(matcher, &g_array_index(open, struct span, index), cause);
        }
        g_clear_pointer(&phase_of(matcher, type_index)->concurrent, g_array_unref);
    }
    g_array_set_size(matcher->concurrent_types, 0);
}

static void leave_out_all(struct matcher *matcher, uint64_t *cause) {
    for (uint32_t index = 0; index < matcher->used_threads->len; index++) {
        struct stack *stack =
            stack_of(matcher, g_array_index(matcher->used_threads, uint32_t, index));
        leave_out_stack(matcher, stack, cause);
        stack->listed = false;
    }
    g_array_set_size(matcher->used_threads, 0);
    leave_out_concurrent(matcher, cause);
}

static void add_gap(struct matcher *matcher, uint32_t thread) {
    struct stack *stack = stack_of(matcher, thread);
    stack->interrupted = true;
    matcher->any_gap = true;
    leave_out_stack(matcher, stack, &matcher->left_out.cut);
    /* The end of any concurrent phase may have been in the gap. */
    leave_out_concurrent(matcher, &matcher->left_out.cut);
}

static void set_recording(struct matcher *matcher, bool recording) {
    if (recording != matcher->recording) {
        matcher->recording = recording;
        matcher->interrupted = true;
        leave_out_all(matcher, &matcher->left_out.cut);
    }
}

/* A thread that races with the switch can still record a step or two after it. */
static void add_stray_step(struct matcher *matcher, const struct record *record) {
    if (record->role == ROLE_END) {
        count_lone_end(matcher, record, true);
    } else {
        matcher->left_out.cut++;
        phase_of(matcher, record->type->index)->counted_out++;
    }
}

static void add_step(struct matcher *matcher, const struct record *record) {
    bool concurrent = record->type->phase == PHASE_CONCURRENT;
    if (!matcher->recording) {
        add_stray_step(matcher, record);
    } else if (record->role == ROLE_END) {
        (concurrent ? end_concurrent : end_nested)(matcher, record);
    } else {
        (concurrent ? begin_concurrent : begin_nested)(matcher, record);
    }
}

void matcher_add(struct matcher *matcher, const struct record *record) {
    switch (record->role) {
    case ROLE_BEGIN:
    case ROLE_NEXT:
    case ROLE_END:
        add_step(matcher, record);
        break;
    case ROLE_GAP:
        add_gap(matcher, record->thread);
        break;
    case ROLE_RECORDING:
        set_recording(matcher, record->values[RECORDING_PHASES].number);
        break;
    default:
        break;
    }
}

struct span_stack *matcher_lend_stack(struct matcher *matcher, uint32_t thread) {
    struct stack *stack = stack_of(matcher, thread);
    return stack->listed && !stack->excess ? &stack->open : NULL;
}

struct phases_left_out matcher_finish(struct matcher *matcher) {
    struct phases_left_out *left_out = &matcher->left_out;
    leave_out_concurrent(matcher, &left_out->unfinished);
    leave_out_all(matcher, matcher->trace->complete ? &left_out->unbalanced : &left_out->cut);
    return *left_out;
}
