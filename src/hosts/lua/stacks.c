#include "stacks.h"

#include <stdlib.h>

bool tmk_lua_stack_init(struct stack *stack, lua_State *state) {
    *stack = (struct stack){
        .calls = tmk_coroutine_new(),
        .outer_calls = tmk_place_in_source("(outer calls)", NULL, 0),
        .outside_lua = tmk_place_in_source("(outside Lua code)", NULL, 0),
        .moving_stack = tmk_place_in_source("(resized stacks)", NULL, 0),
    };
    return stack->calls && tmk_lua_lines_init(&stack->lines, state);
}

void tmk_lua_stack_clear(struct stack *stack) {
    tmk_coroutine_free(stack->calls);
    free(stack->lines.table);
}

/* Stands for those past the limit. */
static struct call outer_calls;

/* Fills `calls` backwards from `end`, and returns the outermost. */
static struct call **collect(const struct chain *chain, struct call **calls, struct call **end) {
    struct call **first = end;
    for (size_t index = chain->count; index--;) {
        for (struct call *call = chain->threads[index]->call; call; call = call->previous) {
            if (!call_is_lua(call)) {
                continue;
            }
            if (first == calls + 1) {
                *calls = &outer_calls;
                return calls;
            }
            *--first = call;
        }
    }
    return first;
}

tmk_place tmk_lua_stack_enter(struct stack *stack, const struct chain *chain) {
    struct call *calls[1 + FRAME_LIMIT];
    struct call **end = calls + 1 + FRAME_LIMIT;
    struct call **first = collect(chain, calls, end);
    const size_t callers = first == end ? 0 : (size_t)(end - first) - 1;

    tmk_coroutine_switch(stack->calls);
    /* After a pause the stack starts again at the root, and its depth shows that. */
    const tmk_depth depth = tmk_call_depth();
    size_t count = depth == stack->depth ? stack->count : 0;
    const tmk_depth root = depth - count;
    size_t same = 0;
    while (same < count && same < callers && stack->reported[same] == first[same]->saved_pc) {
        same++;
    }
    for (; count > same; count--) {
        TMK_RETURN();
    }
    for (; count < callers; count++) {
        struct call *call = first[count];
        stack->reported[count] = call->saved_pc;
        TMK_CALL(call == &outer_calls ? stack->outer_calls : lines_place(&stack->lines, call), 0);
    }
    stack->count = count;
    stack->depth = root + count;

    if (first == end) {
        return chain->count ? stack->outside_lua : stack->moving_stack;
    }
    return lines_place(&stack->lines, end[-1]);
}
