#include "record/tree/regions.h"

#include "record/os.h"
#include "record/tree/locks.h"
#include "record/tree/pool.h"

enum {
    REGION_BITS = 14,
    LEVEL_BITS = 17, /* two levels and a region cover 48 bits */
    LEVEL_SIZE = 1 << LEVEL_BITS,
    KEPT_ORDER = 3, /* tables this small do not shrink, so that one block cannot make them churn */
};

/* A slot is 0, or a key of 15 bits, a site of 26, and the size plus 1 in 23. Or those 23 are
   IN_SECOND_SLOT and a weight, and the size is in a second slot, whose key has LARGE set. */
enum { KEY_SHIFT = 49, SITE_SHIFT = 23, LARGE = 1 << REGION_BITS };
#define SIZE_MASK ((UINT64_C(1) << SITE_SHIFT) - 1)
#define IN_SECOND_SLOT (UINT64_C(1) << (SITE_SHIFT - 1))
#define PAYLOAD_MASK ((UINT64_C(1) << KEY_SHIFT) - 1)

/* A region's word: its lock, its order in 4 bits, its count in 15, and its table's address. */
enum { ORDER_SHIFT = 1, COUNT_SHIFT = 5, TABLE_SHIFT = 16 };

struct region {
    uint64_t *word;
    uint64_t *slots;
    unsigned order;
    unsigned count;
};

struct leaf {
    uint64_t words[LEVEL_SIZE];
    struct leaf *older;
    uintptr_t first_address;
};

static struct map {
    struct leaf **leaves;
    struct leaf *newest_leaf;
} map;

/* Another thread may get there first, and then its memory is the one. */
static void *install_memory(void **place, void *memory, size_t bytes) {
    void *found = NULL;
    if (!memory || __atomic_compare_exchange_n(place, &found, memory, false, __ATOMIC_ACQ_REL,
                                               __ATOMIC_ACQUIRE)) {
        return memory;
    }
    tmk_os_release(memory, bytes);
    return found;
}

__attribute__((noinline)) static struct leaf *make_leaf(size_t index) {
    const size_t bytes = LEVEL_SIZE * sizeof(struct leaf *);
    struct leaf **leaves = LOAD(map.leaves);
    leaves = leaves ? leaves : install_memory((void **)&map.leaves, tmk_os_reserve(bytes), bytes);
    struct leaf *made = leaves ? tmk_os_reserve(sizeof *made) : NULL;
    struct leaf *leaf = made ? install_memory((void **)&leaves[index], made, sizeof *made) : NULL;
    if (made && leaf == made) {
        made->first_address = (uintptr_t)((uint64_t)index << (LEVEL_BITS + REGION_BITS));
        made->older = LOAD(map.newest_leaf);
        while (!__atomic_compare_exchange_n(&map.newest_leaf, &made->older, made, false,
                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        }
    }
    return leaf;
}

static inline uint64_t *word_for(uint64_t address, bool make) {
    const size_t index = address >> (LEVEL_BITS + REGION_BITS) & (LEVEL_SIZE - 1);
    struct leaf **leaves = LOAD(map.leaves);
    struct leaf *leaf = leaves ? LOAD(leaves[index]) : NULL;
    leaf = leaf || !make ? leaf : make_leaf(index);
    return leaf ? &leaf->words[address >> REGION_BITS & (LEVEL_SIZE - 1)] : NULL;
}

static inline struct region region_in(uint64_t *word, uint64_t bits) {
    uint64_t *slots = (uint64_t *)(uintptr_t)(bits >> TABLE_SHIFT & ~UINT64_C(15));
    return (struct region){word, slots, bits >> ORDER_SHIFT & 15, bits >> COUNT_SHIFT & 0x7fff};
}

static inline struct region region_at(uint64_t *word) {
    return region_in(word, __atomic_load_n(word, __ATOMIC_RELAXED));
}

static inline void close_region(const struct region *region) {
    STORE(*region->word, (uint64_t)(uintptr_t)region->slots << TABLE_SHIFT |
                             region->count << COUNT_SHIFT | region->order << ORDER_SHIFT);
}

/* This permutes a region's aligned addresses, so it spreads them better than chance would. Over all
   strides up to 512 bytes, this multiplier makes the fewest collisions: a third of chance's. */
static inline size_t home_of(const struct region *region, uint32_t key) {
    return key * 249 << (32 - REGION_BITS) >> (32 - region->order);
}

/* The slot with this key, or an empty one. */
static inline uint64_t *find(const struct region *region, uint32_t key) {
    const size_t mask = ((size_t)1 << region->order) - 1;
    size_t place = home_of(region, key);
    while (region->slots[place] && region->slots[place] >> KEY_SHIFT != key) {
        place = (place + 1) & mask;
    }
    return &region->slots[place];
}

/* Moves later slots back into the hole, so that no marker of deletion is needed. */
static inline void erase(struct region *region, const uint64_t *slot) {
    const size_t mask = ((size_t)1 << region->order) - 1;
    size_t hole = (size_t)(slot - region->slots);
    for (size_t place = (hole + 1) & mask; region->slots[place]; place = (place + 1) & mask) {
        const size_t home = home_of(region, (uint32_t)(region->slots[place] >> KEY_SHIFT));
        if (((place - home) & mask) >= ((place - hole) & mask)) {
            region->slots[hole] = region->slots[place];
            hole = place;
        }
    }
    region->slots[hole] = 0;
    region->count--;
}

/* The sparsest that keeps a table, just after it has doubled, under 32 bytes a block. */
static inline bool holds(unsigned order, unsigned count) { return 16 * count <= 9u << order; }

__attribute__((noinline)) static bool resize(struct region *region, unsigned count) {
    struct region resized = {region->word, NULL, LEAST_ORDER, region->count};
    while (!holds(resized.order, count)) {
        resized.order++;
    }
    if (!(resized.slots = tmk_pool_take(resized.order))) {
        return false;
    }
    for (size_t place = 0; region->slots && place < (size_t)1 << region->order; place++) {
        if (region->slots[place]) {
            *find(&resized, (uint32_t)(region->slots[place] >> KEY_SHIFT)) = region->slots[place];
        }
    }
    tmk_pool_give_back(region->slots, region->order);
    *region = resized;
    return true;
}

static inline bool is_too_sparse(unsigned order, unsigned count) {
    return 16 * count < 1u << order && order > KEPT_ORDER;
}

static inline void shrink(struct region *region) {
    if (is_too_sparse(region->order, region->count)) {
        resize(region, 2 * region->count);
    }
}

static inline uint32_t key_for(uintptr_t address) { return address & (LARGE - 1); }

static inline bool is_large(uint64_t slot) { return slot & IN_SECOND_SLOT; }

static inline struct block_facts facts_in(const struct region *region, uint64_t slot) {
    const uint32_t large_key = (uint32_t)(slot >> KEY_SHIFT) | LARGE;
    return (struct block_facts){(uint32_t)((slot & PAYLOAD_MASK) >> SITE_SHIFT),
                                is_large(slot) ? (uint32_t)(slot & (IN_SECOND_SLOT - 1)) : 1,
                                is_large(slot) ? *find(region, large_key) & PAYLOAD_MASK
                                               : (slot & SIZE_MASK) - 1};
}

static inline void remove_block(struct region *region, const uint64_t *slot) {
    const uint64_t removed = *slot;
    erase(region, slot);
    if (is_large(removed)) {
        erase(region, find(region, (uint32_t)(removed >> KEY_SHIFT) | LARGE));
    }
}

static inline bool needs_second_slot(struct block_facts block) {
    return block.bytes >= IN_SECOND_SLOT - 1 || block.weight != 1;
}

static inline uint64_t first_slot(uint64_t key, uint32_t site, uint64_t rest) {
    return key << KEY_SHIFT | (uint64_t)site << SITE_SHIFT | rest;
}

/* These two begin with the region's lock held, and do what is too rare for their callers. */
__attribute__((noinline)) static enum region_result
put_any(uint64_t *word, uint64_t key, struct block_facts block, struct block_facts *old) {
    struct region region = region_at(word);
    const bool large = needs_second_slot(block);
    const unsigned count = region.count + 1 + large;
    /* Only overlapping blocks could overfill the largest table, or overflow a size. */
    if ((!region.slots || !holds(region.order, count) || block.bytes > PAYLOAD_MASK) &&
        (!holds(ORDER_LIMIT - 1, count) || block.bytes > PAYLOAD_MASK || !resize(&region, count))) {
        close_region(&region);
        return REGION_GIVEN_UP;
    }
    uint64_t *slot = find(&region, (uint32_t)key);
    const bool present = *slot;
    if (present) {
        *old = facts_in(&region, *slot);
        remove_block(&region, slot);
        slot = find(&region, (uint32_t)key);
    }
    *slot = first_slot(key, block.site, large ? IN_SECOND_SLOT | block.weight : block.bytes + 1);
    if (large) {
        *find(&region, (uint32_t)key | LARGE) = (key | LARGE) << KEY_SHIFT | block.bytes;
    }
    region.count += 1 + large;
    close_region(&region);
    return present ? REGION_PRESENT : REGION_ABSENT;
}

__attribute__((noinline)) static enum region_result take_any(uint64_t *word, uint32_t key,
                                                             struct block_facts *old) {
    struct region region = region_at(word);
    const uint64_t *slot = region.slots ? find(&region, key) : NULL;
    const bool present = slot && *slot;
    if (present) {
        *old = facts_in(&region, *slot);
        remove_block(&region, slot);
        shrink(&region);
    }
    close_region(&region);
    return present ? REGION_PRESENT : REGION_ABSENT;
}

enum region_result tmk_regions_put(uintptr_t address, struct block_facts block,
                                   struct block_facts *old) {
    uint64_t *word = word_for(address, true);
    if (!word || !lock_word(word)) {
        return REGION_GIVEN_UP;
    }
    const uint32_t key = key_for(address);
    const uint64_t bits = __atomic_load_n(word, __ATOMIC_RELAXED);
    const struct region region = region_in(word, bits);
    if (region.slots && holds(region.order, region.count + 1) && !needs_second_slot(block)) {
        uint64_t *slot = find(&region, key);
        if (!*slot) {
            *slot = first_slot(key, block.site, block.bytes + 1);
            STORE(*word, bits - LOCKED + (1 << COUNT_SHIFT));
            return REGION_ABSENT;
        }
    }
    return put_any(word, key, block, old);
}

/* Without the lock the table may be a stale one, which does no harm. */
void tmk_block_prefetch(const void *address) {
    uint64_t *word = word_for((uintptr_t)address, false);
    const struct region region = region_in(word, word ? LOAD(*word) : 0);
    if (region.slots) {
        __builtin_prefetch(&region.slots[home_of(&region, key_for((uintptr_t)address))], 1);
    }
}

enum region_result tmk_regions_take(uintptr_t address, struct block_facts *old) {
    uint64_t *word = word_for(address, false);
    if (!word || !__atomic_load_n(word, __ATOMIC_RELAXED)) {
        return REGION_ABSENT;
    }
    if (!lock_word(word)) {
        return REGION_GIVEN_UP;
    }
    const uint32_t key = key_for(address);
    const uint64_t bits = __atomic_load_n(word, __ATOMIC_RELAXED);
    struct region region = region_in(word, bits);
    if (region.slots && !is_too_sparse(region.order, region.count - 1)) {
        const uint64_t *slot = find(&region, key);
        if (*slot && !is_large(*slot)) {
            *old = facts_in(&region, *slot);
            erase(&region, slot);
            STORE(*word, bits - LOCKED - (1 << COUNT_SHIFT));
            return REGION_PRESENT;
        }
    }
    return take_any(word, key, old);
}

/* Builds a new table of the blocks that stay, since erasing would move slots past the scan. */
static bool filter_region(struct region *region, uintptr_t first_address,
                          bool (*keeps)(void *, uintptr_t, struct block_facts), void *context) {
    struct region kept = {region->word, tmk_pool_take(region->order), region->order, 0};
    if (!kept.slots) {
        return false;
    }
    for (size_t place = 0; place < (size_t)1 << region->order; place++) {
        const uint64_t slot = region->slots[place];
        const uint32_t key = (uint32_t)(slot >> KEY_SHIFT);
        if (slot && key < LARGE && keeps(context, first_address + key, facts_in(region, slot))) {
            *find(&kept, key) = slot;
            if (is_large(slot)) {
                *find(&kept, key | LARGE) = *find(region, key | LARGE);
            }
            kept.count += 1 + is_large(slot);
        }
    }
    tmk_pool_give_back(region->slots, region->order);
    *region = kept;
    shrink(region);
    return true;
}

bool tmk_regions_filter(bool (*keeps)(void *context, uintptr_t address, struct block_facts block),
                        void *context) {
    bool whole = true;
    for (struct leaf *leaf = LOAD(map.newest_leaf); leaf; leaf = leaf->older) {
        for (uintptr_t index = 0; index < LEVEL_SIZE; index++) {
            if (!(__atomic_load_n(&leaf->words[index], __ATOMIC_RELAXED) >> COUNT_SHIFT & 0x7fff)) {
                continue;
            }
            if (!lock_word(&leaf->words[index])) {
                whole = false;
                continue;
            }
            struct region region = region_at(&leaf->words[index]);
            whole &= !region.slots ||
                     filter_region(&region, leaf->first_address + (index << REGION_BITS), keeps,
                                   context);
            close_region(&region);
        }
    }
    return whole;
}

/* Another thread may have been inside any table, so the child starts with none. */
void tmk_regions_forked(void) {
    map = (struct map){0};
    tmk_stuck_lock = NULL;
    tmk_pool_forked();
}
