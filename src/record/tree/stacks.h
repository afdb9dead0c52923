/* Stacks of nodes: a thread's own, and coroutines. The top of the one in use is in `tmk_tree_`. */
#pragma once

#include "record/state.h"

#define SMALL_STACK_FRAMES 30

struct tree;

struct tmk_coroutine {
    struct tmk_node_ **frames; /* the first is the root, unless a tail call has replaced it */
    uint32_t capacity;
    uint32_t depth;        /* while it is not in use */
    uint32_t resets;       /* as in `struct tree_switches`, when it was last right */
    uint64_t excess;       /* calls past the deepest stack there can be */
    struct tree *nodes_of; /* NULL until it first runs */
    struct tree *running_on;
    struct tmk_coroutine *next_free;
    struct tmk_node_ *small[SMALL_STACK_FRAMES];
};

/* In a section: for a thread that is new to `tree`, and for one that has a new epoch. */
void tmk_stacks_begin(struct tree *tree);
void tmk_stacks_catch_up(struct tree *tree);
