/* The site of each object, in a slot for every address at which one can start. Most objects die
   young, and here they cost one store each, which is far less than an entry in the side table.

   It takes no lock, so the collector may stop a thread anywhere. It lies outside the collector's
   roots and holds no object's address, so it keeps nothing alive. */
#pragma once

#include <stdatomic.h>
#include <tickmark.h>

#define GRANULE_BYTES (2 * sizeof(void *))

enum {
    PAGE_BYTES = 4096, /* no block of libgc's is smaller */
    PAGE_SLOTS = PAGE_BYTES / GRANULE_BYTES,
    LEAF_BITS = 26,
    LEAF_PAGES = (1 << LEAF_BITS) / PAGE_BYTES,
    LEAF_COUNT = 1 << (48 - LEAF_BITS),
};

struct shadow_leaf {
    uint32_t slots[LEAF_PAGES * PAGE_SLOTS]; /* 0, or a site plus 1 */
    atomic_bool occupied[LEAF_PAGES];        /* set after any of the page's slots is */
    uintptr_t first_address;
    struct shadow_leaf *older;
};

struct shadow {
    _Atomic(void *) *_Atomic leaves;
    _Atomic(struct shadow_leaf *) newest;
    atomic_bool incomplete; /* memory ran out */
};

__attribute__((visibility("hidden"))) extern struct shadow shadow;

/* NULL if memory has run out. */
struct shadow_leaf *shadow_grow(uintptr_t address);

static inline size_t leaf_index(uintptr_t address) { return (address >> LEAF_BITS) % LEAF_COUNT; }
static inline size_t leaf_offset(uintptr_t address) { return address % (1 << LEAF_BITS); }

static inline struct shadow_leaf *shadow_leaf_of(uintptr_t address) {
    _Atomic(void *) *leaves = shadow.leaves;
    return leaves ? leaves[leaf_index(address)] : NULL;
}

static inline uint32_t slot_load(const uint32_t *slot) {
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

static inline void slot_store(uint32_t *slot, uint32_t value) {
    __atomic_store_n(slot, value, __ATOMIC_RELAXED);
}

static inline void shadow_note(uintptr_t address, tmk_site site) {
    struct shadow_leaf *leaf = shadow_leaf_of(address);
    if (__builtin_expect(!leaf, 0) && !(leaf = shadow_grow(address)))
        return;
    const size_t offset = leaf_offset(address);
    slot_store(&leaf->slots[offset / GRANULE_BYTES], site + 1);
    atomic_store_explicit(&leaf->occupied[offset / PAGE_BYTES], true, memory_order_release);
}

static inline void shadow_forget(uintptr_t address) {
    struct shadow_leaf *leaf = shadow_leaf_of(address);
    if (leaf)
        slot_store(&leaf->slots[leaf_offset(address) / GRANULE_BYTES], 0);
}
