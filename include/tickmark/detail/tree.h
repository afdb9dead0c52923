/* The inline half of the call tree. Each thread has its own nodes, so a count needs no atomic
   operation, and finds a node's children in a hash table of edges. */
#ifndef TICKMARK_DETAIL_TREE_H
#define TICKMARK_DETAIL_TREE_H

#include <tickmark/detail/cells.h>
#include <tickmark/places.h>

TMK_BEGIN_C_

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
    uint32_t *top; /* of the stack of nodes */
    uint32_t *floor;
    uint32_t *ceiling;
    struct tmk_edges_ calls;
    struct tmk_edges_ sites;
};

TMK_API_ extern TMK_THREAD_LOCAL_ struct tmk_tree_ tmk_tree_;

TMK_API_ void tmk_call_slowly_(tmk_place point, tmk_place callee, uint32_t deeper);
TMK_API_ __attribute__((cold)) void tmk_return_slowly_(void);
TMK_API_ uint32_t tmk_allocate_slowly_(tmk_place point, uint32_t type, uint64_t bytes);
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

/* Tries two slots: among a few dozen edges, one that collides is likely, and may be hot. */
TMK_INLINE_ bool tmk_edge_find_(const struct tmk_edges_ *edges, uint64_t key,
                                const struct tmk_edge_ **edge) {
    *edge = tmk_edge_for_(edges, key);
    if (TMK_LIKELY_((*edge)->key == key)) {
        return true;
    }
    *edge = edges->table + ((size_t)(*edge - edges->table + 1) & edges->mask >> 4);
    return (*edge)->key == key;
}

/* Another thread may read a count at any time. */
TMK_INLINE_ void tmk_count_(uint64_t *count, uint64_t amount) { tmk_cell_add_(count, amount); }

TMK_INLINE_ void tmk_call_(uint32_t epoch, tmk_place point, tmk_place callee, uint32_t deeper) {
    uint32_t *top = tmk_tree_.top;
    if (TMK_LIKELY_(epoch == tmk_tree_.epoch && (!deeper || top < tmk_tree_.ceiling))) {
        const uint64_t key = tmk_key_(*top, point, callee);
        const struct tmk_edge_ *edge;
        if (TMK_LIKELY_(tmk_edge_find_(&tmk_tree_.calls, key, &edge))) {
            top[deeper] = edge->next;
            tmk_tree_.top = top + deeper;
            tmk_count_(tmk_tree_.calls.entries + 2 * (size_t)edge->entry + 1, 1);
            return;
        }
    }
    tmk_call_slowly_(point, callee, deeper);
}

TMK_INLINE_ void tmk_return_(uint32_t epoch) {
    if (TMK_LIKELY_(epoch == tmk_tree_.epoch && tmk_tree_.top > tmk_tree_.floor)) {
        tmk_tree_.top--;
    } else {
        tmk_return_slowly_();
    }
}

TMK_INLINE_ uint32_t tmk_allocate_at_(uint32_t epoch, tmk_place point, uint32_t type,
                                      uint64_t bytes) {
    if (TMK_LIKELY_(epoch == tmk_tree_.epoch)) {
        const uint64_t key = tmk_key_(*tmk_tree_.top, point, type);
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
