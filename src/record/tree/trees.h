/* Each thread's part of the call tree. It goes with the thread's slot to a later thread. */
#pragma once

#include "record/tree/edges.h"
#include "record/tree/stacks.h"
#include "record/tree/tables.h"
#include "record/tree/tallies.h"

struct tree {
    struct tmk_node_ root; /* all threads share its number, but not its children */
    struct tree *older;
    struct edges calls;
    struct edges sites;
    struct entry_block node_block;
    struct entry_block site_block;
    uint32_t overflow_node;
    uint32_t overflow_site;

    struct tmk_coroutine own_stack;
    struct tmk_coroutine *stack; /* the one in use */

    struct tally survivors;
    struct tally snapshot;

    uint32_t blocks_generation; /* the trace in which it last used the side table */
    int64_t unshared_bytes; /* its change to the side table's total, which others do not yet see */
    uintptr_t newest_address; /* of the block that it entered last */
};

/* What is being recorded. It changes under the lock, and is read without. */
struct tree_switches {
    uint32_t epoch;
    uint32_t resets; /* how often calls have gone on or off, which makes every stack wrong */
    bool calls;
    bool heap;
    bool calls_missed; /* so a return without a call is no misuse */
    bool heap_missed;  /* nor is a free of an unknown address */
};

__attribute__((visibility("hidden"))) extern struct tree_switches tmk_tree_switches;

void tmk_trees_switch(bool calls, bool heap);

struct tree *tmk_tree_catch_up(void);

/* Outside a section: the calling thread's tree, ready for use, or NULL if nothing is recorded. */
static inline struct tree *ready_tree(void) {
    return tmk_tree_.epoch == LOAD(tmk_tree_switches.epoch) ? tmk_self.tree : tmk_tree_catch_up();
}

/* Outside a section: these find the entry, or make it, or give the one for overflow. */
struct tmk_child_ tmk_tree_call(struct tree *tree, uint64_t key);
uint32_t tmk_tree_site(struct tree *tree, uint64_t key);
/* The tree's own node for the same path as another thread's. */
struct tmk_node_ *tmk_tree_adopt(struct tree *tree, const struct tmk_node_ *foreign);

/* Needs no section. */
struct tree *tmk_trees_newest(void);

void tmk_trees_close(void);
void tmk_trees_forked(void);
