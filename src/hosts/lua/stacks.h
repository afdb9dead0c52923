/* Reports a state's Lua calls to the call tree. Only those that changed since the last allocation
   are reported again, on a stack of the state's own, since a thread may use several states. */
#pragma once

#include "coroutines.h"
#include "lines.h"

#include <tickmark/calls.h>

/* Bounds the cost of one allocation. */
enum { FRAME_LIMIT = 200 };

struct stack {
    struct tmk_coroutine *calls;
    tmk_depth depth; /* as it was left */
    size_t count;
    const uint32_t *reported[FRAME_LIMIT]; /* the callers' saved counters, outermost first */
    struct lines lines;
    tmk_place outer_calls;
    tmk_place outside_lua;
    tmk_place moving_stack;
};

/* Returns false if memory has run out. Clear it even then. */
bool tmk_lua_stack_init(struct stack *stack, lua_State *state);
void tmk_lua_stack_clear(struct stack *stack);

/* Switches the thread to the stack, brings that up to date, and gives the line that runs. */
tmk_place tmk_lua_stack_enter(struct stack *stack, const struct chain *chain);
