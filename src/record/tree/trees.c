#include "record/tree/trees.h"

#include "record/arena.h"
#include "record/records.h"
#include "record/threads.h"

/* A walked stack has no callees to find recursion by. Folding it at the first repeat of a point
   would hide an interpreter's nested entries, and never folding would let the tree explode. */
#define REPEATS_OF_A_POINT 3

#define OVERFLOW_KEY tmk_key_(ROOT_NODE, PLACE_OVERFLOW, PLACE_OVERFLOW)

TMK_THREAD_LOCAL_ struct tmk_tree_ tmk_tree_;
struct tree_switches tmk_tree_switches = {.epoch = 1};

static struct tree *newest;

struct tree *tmk_trees_newest(void) {
    return LOAD(newest);
}

void tmk_trees_switch(bool calls, bool heap) {
    static uint64_t state_before;
    struct tree_switches *switches = &tmk_tree_switches;
    const uint64_t state = (uint64_t)tmk_session.generation << 3 | tmk_session.running << 2 |
                           (unsigned)calls << 1 | heap;
    if (state != state_before && (tmk_session.running || state_before)) {
        state_before = state;
        STORE(switches->resets, switches->resets + (calls != switches->calls));
        STORE(switches->calls, calls);
        STORE(switches->heap, heap);
        STORE(switches->calls_missed, switches->calls_missed || !calls);
        STORE(switches->heap_missed, switches->heap_missed || !heap);
        STORE(switches->epoch, switches->epoch + 1 ? switches->epoch + 1 : 1);
    }
}

static struct tmk_child_ child_of(uint64_t key, uint32_t entry, uint32_t next) {
    return (struct tmk_child_){key_point(key), key_target(key), &tmk_tables.nodes[entry].calls,
                               &tmk_tables.private_nodes[next]};
}

/* This also fills a node's free slots, so the inline code need not tell those from others. */
static struct tmk_child_ overflow_child(const struct tree *tree) {
    return child_of(OVERFLOW_KEY, tree->overflow_node, tree->overflow_node);
}

static struct tmk_node_ *node_numbered(struct tree *tree, uint32_t number) {
    return number == ROOT_NODE ? &tree->root : &tmk_tables.private_nodes[number];
}

static void begin_node(struct tree *tree, uint32_t number) {
    *node_numbered(tree, number) =
        (struct tmk_node_){tmk_key_(number, 0, 0), {overflow_child(tree), overflow_child(tree)}};
}

/* Its entries for overflow are made first, and outside the limit, so that totals stay exact. */
static bool equip(struct tree *tree) {
    if (!tmk_edges_init(&tree->calls, tmk_tables.nodes) ||
        !tmk_edges_init(&tree->sites, tmk_tables.sites)) {
        return false;
    }
    if (!tree->overflow_node &&
        (tree->overflow_node = tmk_tables_add(TABLE_NODES, &tree->node_block, OVERFLOW_KEY))) {
        begin_node(tree, tree->overflow_node);
        begin_node(tree, ROOT_NODE);
    }
    if (tree->overflow_node && !tree->overflow_site) {
        const uint64_t key = tmk_key_(tree->overflow_node, PLACE_OVERFLOW, PLACE_OVERFLOW);
        tree->overflow_site = tmk_tables_add(TABLE_SITES, &tree->site_block, key);
    }
    return tree->overflow_site;
}

static struct tree *own_tree(struct slot *slot) {
    if (tmk_self.tree) {
        return slot->tree = tmk_self.tree;
    }
    if (!slot->tree && (slot->tree = tmk_allocate_apart(sizeof *slot->tree))) {
        slot->tree->older = newest;
        STORE(newest, slot->tree);
    }
    if (!slot->tree || !equip(slot->tree)) {
        return NULL;
    }
    tmk_survivors_abandon(&slot->tree->survivors);
    tmk_stacks_begin(slot->tree);
    return tmk_self.tree = slot->tree;
}

struct tree *tmk_tree_catch_up(void) {
    struct section section;
    if (!LOAD(tmk_session.running) || !tmk_enter(&section)) {
        return NULL;
    }
    struct slot *slot = tmk_session_open() && tmk_tables_open() ? tmk_thread_slot() : NULL;
    struct tree *tree = slot ? own_tree(slot) : NULL;
    if (tree) {
        tmk_stacks_catch_up(tree);
        tmk_tree_.nodes = tmk_tables.private_nodes;
        tmk_tree_.calls = tree->calls.shown;
        tmk_tree_.sites = tree->sites.shown;
        tmk_tree_.epoch = tmk_tree_switches.epoch;
    }
    tmk_finish(&section);
    return tree;
}

static uint64_t key_of_node(uint32_t node) { return LOAD(tmk_tables.node_keys[node]); }

/* The ancestor that this call repeats, or 0. */
static uint32_t repeated_by(uint64_t key) {
    uint32_t nearest = 0;
    unsigned repeats = 0;
    for (uint32_t node = key_node(key); node > ROOT_NODE; node = key_node(key_of_node(node))) {
        const uint64_t above = key_of_node(node);
        if (key_target(above) != key_target(key)) {
            continue;
        }
        if (key_target(key)) {
            return node;
        }
        if (key_point(above) == key_point(key)) {
            nearest = nearest ? nearest : node;
            if (++repeats == REPEATS_OF_A_POINT) {
                return nearest;
            }
        }
    }
    return 0;
}

static bool make_room(struct tree *tree, struct edges *edges) {
    const bool room = tmk_edges_make_room(edges);
    tmk_tree_.calls = tree->calls.shown;
    tmk_tree_.sites = tree->sites.shown;
    return room;
}

/* The parent's own slot that has this child or is free, or NULL. */
static struct tmk_child_ *slot_for(struct tree *tree, uint64_t key) {
    struct tmk_node_ *parent = node_numbered(tree, key_node(key));
    for (size_t index = 0; index < sizeof parent->children / sizeof *parent->children; index++) {
        struct tmk_child_ *slot = &parent->children[index];
        if (slot->point == PLACE_OVERFLOW || tmk_child_is_(slot, key_point(key), key_target(key))) {
            return slot;
        }
    }
    return NULL;
}

static struct tmk_child_ add_child(struct tree *tree, uint64_t key, struct tmk_child_ *slot) {
    uint32_t entry = 0;
    if (key_node(key) != tree->overflow_node && key_point(key) != PLACE_OVERFLOW &&
        (slot || make_room(tree, &tree->calls))) {
        entry = tmk_tables_add(TABLE_NODES, &tree->node_block, key);
    }
    if (!entry) {
        return overflow_child(tree);
    }
    uint32_t next = repeated_by(key);
    if (!next) {
        next = entry;
        begin_node(tree, entry);
    }
    if (slot) {
        *slot = child_of(key, entry, next);
    } else {
        tmk_edges_add(&tree->calls, (struct tmk_edge_){key, entry, next});
    }
    return child_of(key, entry, next);
}

struct tmk_child_ tmk_tree_call(struct tree *tree, uint64_t key) {
    struct tmk_child_ *slot = slot_for(tree, key);
    if (slot) {
        return slot->point == PLACE_OVERFLOW ? add_child(tree, key, slot) : *slot;
    }
    const struct tmk_edge_ *edge = edges_find(&tree->calls, key);
    return edge->key ? child_of(key, edge->entry, edge->next) : add_child(tree, key, NULL);
}

uint32_t tmk_tree_site(struct tree *tree, uint64_t key) {
    uint32_t site = edges_find(&tree->sites, key)->entry;
    if (!site && key_node(key) != tree->overflow_node && make_room(tree, &tree->sites) &&
        (site = tmk_tables_add(TABLE_SITES, &tree->site_block, key))) {
        tmk_edges_add(&tree->sites, (struct tmk_edge_){key, site, 0});
    }
    return site ? site : tree->overflow_site;
}

/* What another thread's node comes to is remembered as an edge that no call can have. */
static uint64_t adoption_key(uint32_t node) { return tmk_key_(node, PLACE_OVERFLOW, 0); }

static uint32_t adopted(const struct tree *tree, uint32_t node) {
    return node > ROOT_NODE ? edges_find(&tree->calls, adoption_key(node))->next : ROOT_NODE;
}

struct tmk_node_ *tmk_tree_adopt(struct tree *tree, const struct tmk_node_ *foreign) {
    const uint32_t node = key_node(foreign->key);
    while (!adopted(tree, node)) {
        uint32_t highest = node;
        while (!adopted(tree, key_node(key_of_node(highest)))) {
            highest = key_node(key_of_node(highest));
        }
        const uint64_t key = key_of_node(highest);
        const uint32_t parent = adopted(tree, key_node(key));
        const uint32_t own = key_node(
            tmk_tree_call(tree, tmk_key_(parent, key_point(key), key_target(key))).next->key);
        if (!make_room(tree, &tree->calls)) {
            return node_numbered(tree, tree->overflow_node);
        }
        tmk_edges_add(&tree->calls, (struct tmk_edge_){adoption_key(highest), own, own});
    }
    return node_numbered(tree, adopted(tree, node));
}

void tmk_trees_close(void) {
    for (const struct tree *tree = newest; tree; tree = tree->older) {
        if (tally_is_in_use(&tree->survivors)) {
            tmk_misuse(MISUSE_SURVIVORS_NOT_FLUSHED);
        }
    }
}

void tmk_trees_forked(void) {
    newest = tmk_self.tree;
    if (newest) {
        newest->older = NULL;
    }
    tmk_tree_switches.heap_missed = tmk_tree_switches.heap_missed || tmk_session.running;
}
