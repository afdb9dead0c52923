#include "shadow.h"

#include "../unwind/pages.h"

struct shadow shadow;

static _Atomic(void *) *make_leaves(void) {
    const size_t bytes = LEAF_COUNT * sizeof(void *);
    _Atomic(void *) *found = shadow.leaves;
    _Atomic(void *) *made = found ? NULL : pages_take(bytes);
    if (made && !atomic_compare_exchange_strong(&shadow.leaves, &found, made))
        pages_release(made, bytes);
    return shadow.leaves;
}

struct shadow_leaf *shadow_grow(uintptr_t address) {
    _Atomic(void *) *leaves = shadow.incomplete ? NULL : make_leaves();
    struct shadow_leaf *leaf = leaves ? pages_take(sizeof *leaf) : NULL;
    if (!leaf) {
        shadow.incomplete = true;
        return NULL;
    }
    leaf->first_address = address - leaf_offset(address);
    void *found = NULL;
    if (!atomic_compare_exchange_strong(&leaves[leaf_index(address)], &found, leaf)) {
        pages_release(leaf, sizeof *leaf);
        return found;
    }
    leaf->older = shadow.newest;
    while (!atomic_compare_exchange_weak(&shadow.newest, &leaf->older, leaf))
        continue;
    return leaf;
}
