/* The inline half of the call tree. Each thread has its own nodes, so a count needs no atomic
   operation, and finds a node's first two children in the node itself. Further children, and
   sites, are in hash tables of edges. */
#ifndef TICKMARK_DETAIL_TREE_H
#define TICKMARK_DETAIL_TREE_H

#include <tickmark/detail/cells.h>
#include <tickmark/places.h>

TMK_BEGIN_C_

struct tmk_child_ {
    tmk_place point;
    tmk_place callee;
    uint64_t *calls;
    struct tmk_node_ *next; /* the node that the call goes on in */
};

/* What a thread keeps of a node in private memory: one cache line. */
struct __attribute__((aligned(64))) tmk_node_ {
    uint64_t key; /* its part of the keys of its edges */
    struct tmk_child_ children[2];
};

struct tmk_edge_ {
    uint64_t key;
    uint32_t entry; /* the node or site that counts it */
    uint32_t next;  /* the node that a call goes on in */
};

struct tmk_edges_ {
    struct tmk_edge_ *table;
    uint64_t mask;     /* picks an edge's offset in bytes */
    uint64_t *entries; /* the words of all nodes, or of all sites */
};

/* The state of the sites of calls and allocations is an epoch. It changes whenever a thread must
   visit the library before it goes on, so no thread ever writes another's copy of this. */
struct tmk_tree_ {
    uint32_t epoch;
    struct tmk_node_ **top; /* of the stack */
    struct tmk_node_ **floor;
    struct tmk_node_ **ceiling;
    struct tmk_node_ *nodes;
    struct tmk_edges_ calls;
    struct tmk_edges_ sites;
};

TMK_API_ extern TMK_THREAD_LOCAL_ struct tmk_tree_ tmk_tree_;

TMK_API_ TMK_RARE_ void tmk_call_slowly_(tmk_place point, tmk_place callee, uint32_t deeper);
TMK_API_ __attribute__((cold)) void tmk_return_slowly_(void);
TMK_API_ TMK_RARE_ uint32_t tmk_allocate_slowly_(tmk_place point, uint32_t type, uint64_t bytes);
TMK_API_ uint32_t tmk_repeat_(uint32_t site, uint64_t bytes);
TMK_API_ void tmk_survived_(uint32_t site, uint64_t bytes, bool promoted);
TMK_API_ void tmk_snapshot_add_(uint32_t site, uint64_t bytes, uint64_t blocks);

TMK_INLINE_ uint64_t tmk_key_(uint32_t node, tmk_place point, uint32_t target) {
    return (uint64_t)node << 38 | ((uint64_t)point << 19 | target);
}

/* Where a key's search begins. */
TMK_INLINE_ struct tmk_edge_ *tmk_edge_for_(const struct tmk_edges_ *edges, uint64_t key) {
    const uint64_t hash = __builtin_bswap64(key * UINT64_C(0x9e3779b97f4a7c15));
    return (struct tmk_edge_ *)(void *)((char *)edges->table + (hash << 4 & edges->mask));
}

/* Tries two slots: among a few dozen edges, one that collides is likely, and may be hot. An empty
   slot follows the last. */
TMK_INLINE_ bool tmk_edge_find_(const struct tmk_edges_ *edges, uint64_t key,
                                const struct tmk_edge_ **edge) {
    *edge = tmk_edge_for_(edges, key);
    if (TMK_LIKELY_((*edge)->key == key)) {
        return true;
    }
    return (++*edge)->key == key;
}

/* Another thread may read a count at any time. */
TMK_INLINE_ void tmk_count_(uint64_t *count, uint64_t amount) { tmk_cell_add_(count, amount); }

TMK_INLINE_ bool tmk_child_is_(const struct tmk_child_ *child, tmk_place point, tmk_place callee) {
    return TMK_LIKELY_(child->point == point) && TMK_LIKELY_(child->callee == callee);
}

TMK_INLINE_ bool tmk_child_find_(const struct tmk_node_ *node, tmk_place point, tmk_place callee,
                                 struct tmk_child_ *child) {
    const struct tmk_edge_ *edge;
    if (tmk_child_is_(&node->children[0], point, callee)) {
        *child = node->children[0];
    } else if (tmk_child_is_(&node->children[1], point, callee)) {
        *child = node->children[1];
    } else if (TMK_LIKELY_(tmk_edge_find_(&tmk_tree_.calls, node->key | tmk_key_(0, point, callee),
                                          &edge))) {
        child->calls = tmk_tree_.calls.entries + 2 * (size_t)edge->entry + 1;
        child->next = tmk_tree_.nodes + edge->next;
    } else {
        return false;
    }
    return true;
}

TMK_INLINE_ void tmk_call_(uint32_t epoch, tmk_place point, tmk_place callee, uint32_t deeper) {
    struct tmk_node_ **top = tmk_tree_.top;
    struct tmk_child_ child;
    if (TMK_LIKELY_(epoch == tmk_tree_.epoch) && TMK_LIKELY_(!deeper || top < tmk_tree_.ceiling) &&
        tmk_child_find_(*top, point, callee, &child)) {
        top[deeper] = child.next;
        tmk_tree_.top = top + deeper;
        tmk_count_(child.calls, 1);
    } else {
        tmk_call_slowly_(point, callee, deeper);
    }
}

/* This needs no epoch: if a new one has made the stack wrong, whatever uses it next empties it. */
TMK_INLINE_ void tmk_return_(void) {
    if (TMK_LIKELY_(tmk_tree_.top > tmk_tree_.floor)) {
        tmk_tree_.top--;
    } else {
        tmk_return_slowly_();
    }
}

TMK_INLINE_ uint32_t tmk_allocate_at_(uint32_t epoch, tmk_place point, uint32_t type,
                                      uint64_t bytes) {
    if (TMK_LIKELY_(epoch == tmk_tree_.epoch)) {
        const uint64_t key = (*tmk_tree_.top)->key | tmk_key_(0, point, type);
        const struct tmk_edge_ *edge;
        if (TMK_LIKELY_(tmk_edge_find_(&tmk_tree_.sites, key, &edge))) {
            const uint32_t site = edge->entry;
            uint64_t *words = tmk_tree_.sites.entries + 10 * (size_t)site;
            tmk_count_(words + 1, 1);
            tmk_count_(words + 2, bytes);
            return site;
        }
    }
    return tmk_allocate_slowly_(point, type, bytes);
}

TMK_END_C_

#endif
