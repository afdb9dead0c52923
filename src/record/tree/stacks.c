#include "record/tree/stacks.h"

#include "record/arena.h"
#include "record/output.h"
#include "record/section.h"
#include "record/tree/places.h"
#include "record/tree/trees.h"

#include <string.h>

/* Bounds the memory of a host that reports calls and no returns. */
#define FRAME_LIMIT (1u << 24)

/* A stack this size comes from an arena, so that a million coroutines need no million mappings. */
#define MEDIUM_STACK_FRAMES 1024

static struct tmk_coroutine *free_coroutines;

static void empty(struct tree *tree, struct tmk_coroutine *stack) {
    if (!stack->frames) {
        stack->frames = stack->small;
        stack->capacity = SMALL_STACK_FRAMES;
    }
    stack->frames[0] = &tree->root;
    stack->nodes_of = tree;
    stack->depth = 0;
    stack->excess = 0;
    stack->resets = LOAD(tmk_tree_switches.resets);
}

static void use(struct tree *tree, struct tmk_coroutine *stack) {
    tree->stack = stack;
    tmk_tree_.top = stack->frames + stack->depth;
    tmk_tree_.floor = stack->excess ? tmk_tree_.top : stack->frames;
    tmk_tree_.ceiling = stack->frames + stack->capacity - 1;
}

static void start_again(struct tree *tree) {
    empty(tree, tree->stack);
    use(tree, tree->stack);
}

static struct tmk_coroutine *put_down(struct tree *tree) {
    tree->stack->depth = (uint32_t)(tmk_tree_.top - tree->stack->frames);
    return tree->stack;
}

static void switch_to(struct tree *tree, struct tmk_coroutine *stack) {
    STORE(put_down(tree)->running_on, NULL);
    if (!stack->nodes_of || stack->resets != LOAD(tmk_tree_switches.resets)) {
        empty(tree, stack);
    }
    for (uint32_t frame = 0; stack->nodes_of != tree && frame <= stack->depth; frame++) {
        stack->frames[frame] = tmk_tree_adopt(tree, stack->frames[frame]);
    }
    stack->nodes_of = tree;
    STORE(stack->running_on, tree);
    use(tree, stack);
}

void tmk_stacks_begin(struct tree *tree) {
    if (tree->stack) {
        STORE(tree->stack->running_on, NULL);
    }
    empty(tree, &tree->own_stack);
    use(tree, &tree->own_stack);
    if (tmk_self.early_coroutine && !LOAD(tmk_self.early_coroutine->running_on)) {
        switch_to(tree, tmk_self.early_coroutine);
    }
}

void tmk_stacks_catch_up(struct tree *tree) {
    if (tree->stack->resets != tmk_tree_switches.resets) {
        start_again(tree);
    }
}

static void release_frames(struct tmk_coroutine *stack) {
    if (stack->capacity > MEDIUM_STACK_FRAMES) {
        tmk_os_release(stack->frames, stack->capacity * sizeof *stack->frames);
        stack->frames = NULL;
    }
}

static bool grow(struct tmk_coroutine *stack) {
    struct section section;
    if (stack->capacity >= FRAME_LIMIT || stack->excess || !tmk_enter(&section)) {
        return false;
    }
    const uint32_t capacity = stack->capacity < 256 ? 256 : 4 * stack->capacity;
    const size_t bytes = capacity * sizeof *stack->frames;
    struct tmk_node_ **frames =
        capacity > MEDIUM_STACK_FRAMES ? tmk_os_reserve(bytes) : tmk_allocate(bytes);
    if (frames) {
        memcpy(frames, stack->frames, stack->capacity * sizeof *frames);
        release_frames(stack);
        stack->frames = frames;
        stack->capacity = capacity;
    }
    tmk_leave(&section);
    return frames;
}

static inline struct tree *tree_or_loss(void) {
    struct tree *tree = ready_tree();
    if (!tree && LOAD(tmk_session.running)) {
        tmk_status_lose(1);
    }
    return tree;
}

static uint32_t checked_place(uint32_t place) {
    if (tmk_place_exists(place)) {
        return place;
    }
    tmk_misuse(MISUSE_UNKNOWN_PLACE);
    return PLACE_UNKNOWN;
}

static uint64_t key_from_top(uint32_t point, uint32_t target) {
    return (*tmk_tree_.top)->key | tmk_key_(0, checked_place(point), checked_place(target));
}

void tmk_call_slowly_(tmk_place point, tmk_place callee, uint32_t deeper) {
    struct tree *tree = tree_or_loss();
    if (!tree) {
        return;
    }
    const struct tmk_child_ child = tmk_tree_call(tree, key_from_top(point, callee));
    tmk_count_(child.calls, 1);
    if (deeper && tmk_tree_.top == tmk_tree_.ceiling) {
        struct tmk_coroutine *stack = put_down(tree);
        stack->excess += !grow(stack);
        use(tree, stack);
        if (stack->excess) {
            return;
        }
    }
    tmk_tree_.top += deeper;
    *tmk_tree_.top = child.next;
}

static inline uint32_t count_block(uint32_t site, uint64_t bytes) {
    tmk_count_(&tmk_tables.sites[site].blocks, 1);
    tmk_count_(&tmk_tables.sites[site].bytes, bytes);
    return site;
}

uint32_t tmk_allocate_slowly_(tmk_place point, uint32_t type, uint64_t bytes) {
    struct tree *tree = tree_or_loss();
    return tree ? count_block(tmk_tree_site(tree, key_from_top(point, type)), bytes) : 0;
}

/* A block with no site of its own still counts, at an unknown point. */
uint32_t tmk_repeat_(uint32_t site, uint64_t bytes) {
    if (!tree_or_loss()) {
        return 0;
    }
    if (site && site_exists(site)) {
        return count_block(site, bytes);
    }
    if (site) {
        tmk_misuse(MISUSE_UNKNOWN_SITE);
    }
    return tmk_allocate_slowly_(0, 0, bytes);
}

static uint64_t depth_of(const struct tmk_coroutine *stack) { return stack->depth + stack->excess; }

static void unwind_to(struct tree *tree, struct tmk_coroutine *stack, uint64_t depth) {
    stack->excess = depth > stack->depth ? depth - stack->depth : 0;
    stack->depth = (uint32_t)(depth - stack->excess);
    use(tree, stack);
}

void tmk_return_slowly_(void) {
    struct tree *tree = ready_tree();
    if (!tree) {
        return;
    }
    struct tmk_coroutine *stack = put_down(tree);
    if (depth_of(stack)) {
        unwind_to(tree, stack, depth_of(stack) - 1);
        return;
    }
    start_again(tree); /* a tail call may have taken the root's place */
    if (!LOAD(tmk_tree_switches.calls_missed)) {
        tmk_misuse(MISUSE_RETURN_WITHOUT_CALL);
    }
}

static struct tree *tree_for_calls(void) {
    return LOAD(tmk_tree_switches.calls) ? ready_tree() : NULL;
}

/* A depth carries the resets, for every frame since a later reset is inside its handler's. */
enum { DEPTH_BITS = 40 };

static uint64_t stamp_of(const struct tmk_coroutine *stack) {
    return (uint64_t)stack->resets << DEPTH_BITS;
}

tmk_depth tmk_call_depth(void) {
    struct tree *tree = tree_for_calls();
    return tree ? stamp_of(tree->stack) + depth_of(put_down(tree)) : 0;
}

void tmk_call_unwind(tmk_depth depth) {
    struct tree *tree = tree_for_calls();
    if (!tree) {
        return;
    }
    struct tmk_coroutine *stack = put_down(tree);
    const uint64_t frames = depth - stamp_of(stack);
    if ((depth ^ stamp_of(stack)) >> DEPTH_BITS) {
        start_again(tree);
    } else if (frames > depth_of(stack)) {
        tmk_misuse(MISUSE_UNWIND_UPWARDS);
    } else {
        unwind_to(tree, stack, frames);
    }
}

struct tmk_coroutine *tmk_coroutine_new(void) {
    struct section section;
    if (!tmk_enter(&section)) {
        return NULL;
    }
    struct tmk_coroutine *coroutine = free_coroutines;
    if (coroutine) {
        STORE(free_coroutines, coroutine->next_free);
    } else {
        coroutine = tmk_allocate(sizeof *coroutine);
    }
    if (coroutine) {
        coroutine->nodes_of = NULL;
        STORE(coroutine->running_on, NULL);
    }
    tmk_leave(&section);
    return coroutine;
}

/* Switches are followed even while calls are not, so that they resume on the right stack. */
void tmk_coroutine_switch(struct tmk_coroutine *coroutine) {
    struct tree *tree = tree_for_calls();
    tree = tree ? tree : tmk_self.tree;
    if (!tree) {
        tmk_self.early_coroutine = coroutine;
        return;
    }
    if (coroutine == tree->stack) {
        return;
    }
    if (coroutine && LOAD(coroutine->running_on)) {
        tmk_misuse(MISUSE_COROUTINE_IN_USE);
        coroutine = NULL;
    }
    switch_to(tree, coroutine ? coroutine : &tree->own_stack);
}

/* Stands in a free coroutine for the thread that runs it, so that a second use is noticed. */
static struct tree freed;

void tmk_coroutine_free(struct tmk_coroutine *coroutine) {
    if (coroutine && tmk_self.tree && tmk_self.tree->stack == coroutine) {
        switch_to(tmk_self.tree, &tmk_self.tree->own_stack);
    }
    if (coroutine == tmk_self.early_coroutine) {
        tmk_self.early_coroutine = NULL;
    }
    struct section section;
    if (!coroutine || !tmk_enter(&section)) {
        return;
    }
    if (!LOAD(coroutine->running_on)) {
        release_frames(coroutine);
        STORE(coroutine->running_on, &freed);
        coroutine->next_free = free_coroutines;
        STORE(free_coroutines, coroutine);
    } else if (tmk_session_open() && tmk_tables_open()) {
        tmk_misuse(MISUSE_COROUTINE_IN_USE);
    }
    tmk_leave(&section);
}
