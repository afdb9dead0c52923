/* A buddy allocator. A slab is aligned to its size, and begins with a bit for each table that it
   can be split into, which is set while that table is on a free list. */
#include "record/tree/pool.h"

#include "record/os.h"
#include "record/tree/locks.h"

#include <string.h>

enum { SLAB_ORDER = 17, BITS_ORDER = SLAB_ORDER - 6 };

struct free_table {
    struct free_table *next;
    struct free_table **link; /* that points at it */
};

static struct pool {
    uint64_t lock;
    uint64_t bytes_out;
    uint64_t most_bytes_out;
    struct free_table *free[SLAB_ORDER];
} pool;

static size_t bytes_of(unsigned order) { return sizeof(uint64_t) << order; }

struct free_bit {
    uint8_t *byte;
    uint8_t mask;
};

static struct free_bit bit_of(char *table, unsigned order) {
    const size_t offset = (uintptr_t)table % bytes_of(SLAB_ORDER);
    const size_t index = (bytes_of(SLAB_ORDER) + offset) / sizeof(uint64_t) >> order;
    return (struct free_bit){(uint8_t *)table - offset + index / 8, (uint8_t)(1 << index % 8)};
}

static void flip(char *table, unsigned order) {
    const struct free_bit bit = bit_of(table, order);
    *bit.byte ^= bit.mask;
}

static void add_free(char *table, unsigned order) {
    struct free_table *added = (void *)table;
    *added = (struct free_table){pool.free[order], &pool.free[order]};
    if (added->next) {
        added->next->link = &added->next;
    }
    pool.free[order] = added;
    flip(table, order);
}

static void take_out(char *table, unsigned order) {
    const struct free_table *taken = (void *)table;
    *taken->link = taken->next;
    if (taken->next) {
        taken->next->link = taken->link;
    }
    flip(table, order);
}

static void split(char *table, unsigned order, unsigned kept_order) {
    while (order-- > kept_order) {
        add_free(table + bytes_of(order), order);
    }
}

static char *take_free(unsigned order) {
    for (unsigned larger = order; larger < SLAB_ORDER; larger++) {
        char *table = (char *)pool.free[larger];
        if (table) {
            take_out(table, larger);
            split(table, larger, order);
            return table;
        }
    }
    return NULL;
}

static void add_slab(void) {
    const size_t bytes = bytes_of(SLAB_ORDER);
    char *memory = tmk_os_reserve(2 * bytes);
    if (memory) {
        split(memory + -(uintptr_t)memory % bytes, SLAB_ORDER, BITS_ORDER);
    }
}

uint64_t *tmk_pool_take(unsigned order) {
    if (!lock_word(&pool.lock)) {
        return NULL;
    }
    char *table = take_free(order);
    if (!table) {
        add_slab();
        table = take_free(order);
    }
    pool.bytes_out += table ? bytes_of(order) : 0;
    if (pool.bytes_out > pool.most_bytes_out) {
        STORE(pool.most_bytes_out, pool.bytes_out);
    }
    STORE(pool.lock, 0);
    return table ? memset(table, 0, bytes_of(order)) : NULL;
}

/* The bits are never free, so the joining stops below a whole slab. */
void tmk_pool_give_back(uint64_t *table, unsigned order) {
    if (!table || !lock_word(&pool.lock)) {
        return;
    }
    pool.bytes_out -= bytes_of(order);
    char *joined = (char *)table;
    for (;; order++) {
        const bool upper = (uintptr_t)joined & bytes_of(order);
        char *buddy = upper ? joined - bytes_of(order) : joined + bytes_of(order);
        const struct free_bit bit = bit_of(buddy, order);
        if (!(*bit.byte & bit.mask)) {
            break;
        }
        take_out(buddy, order);
        joined = upper ? buddy : joined;
    }
    add_free(joined, order);
    STORE(pool.lock, 0);
}

uint64_t tmk_pool_bytes(void) { return LOAD(pool.most_bytes_out); }

void tmk_pool_forked(void) { pool = (struct pool){0}; }
