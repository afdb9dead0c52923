/* A new peak only takes a new serial number. A site saves its figures when it first changes after
   that, so the peak is known by site at no cost that grows with their number. */
#include "record/tree/blocks.h"

#include "record/clock.h"
#include "record/tree/locks.h"
#include "record/tree/pool.h"
#include "record/tree/regions.h"
#include "record/tree/trees.h"

static struct totals {
    _Alignas(128) int64_t live_bytes;
    int64_t peak_bytes;
    _Alignas(128) unsigned threads;
} totals;

static inline void add(uint64_t *figure, uint64_t amount) {
    if (IS_ONLY_THREAD) {
        tmk_count_(figure, amount);
    } else {
        __atomic_fetch_add(figure, amount, __ATOMIC_RELAXED);
    }
}

static inline void note_total(int64_t total) {
    if (total > LOAD(totals.peak_bytes)) {
        STORE(totals.peak_bytes, total);
        STORE(tmk_tables.summary->peak_ticks, clock_ticks());
        add(&tmk_tables.summary->peak_serial, 1);
    }
}

static inline __attribute__((always_inline)) void account(struct tree *tree,
                                                          struct block_facts block, int64_t sign) {
    struct site_entry *site = &tmk_tables.sites[block.site];
    const uint64_t serial = LOAD(tmk_tables.summary->peak_serial);
    if (LOAD(site->peak_serial) != serial) {
        STORE(site->peak_blocks, LOAD(site->live_blocks));
        STORE(site->peak_bytes, LOAD(site->live_bytes));
        STORE(site->peak_serial, serial);
    }
    add(&site->live_blocks, (uint64_t)sign * block.weight);
    add(&site->live_bytes, (uint64_t)sign * block.bytes);

    const int64_t unshared = tree->unshared_bytes += sign * (int64_t)block.bytes;
    if (unshared > SHARING_BYTES || unshared < -SHARING_BYTES) {
        tree->unshared_bytes = 0;
        const int64_t total = __atomic_add_fetch(&totals.live_bytes, unshared, __ATOMIC_RELAXED);
        if (sign > 0) {
            note_total(total);
        }
    } else if (sign > 0 && (LOAD(totals.threads) == 1 || LOAD(totals.peak_bytes) < SHARING_BYTES)) {
        note_total(LOAD(totals.live_bytes) + unshared);
    }
}

static inline struct tree *tree_for_blocks(void) {
    struct tree *tree = ready_tree();
    if (tree && tree->blocks_generation != LOAD(tmk_session.generation)) {
        tree->blocks_generation = tmk_session.generation;
        tree->unshared_bytes = 0;
        __atomic_fetch_add(&totals.threads, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&tmk_tables.summary->side_table, 1, __ATOMIC_RELAXED);
    }
    return tree;
}

/* Returns whether the block is in the table now. */
__attribute__((always_inline)) static inline bool put_block(struct tree *tree, const void *address,
                                                            struct block_facts block) {
    struct block_facts old = {0};
    const enum region_result result = tmk_regions_put((uintptr_t)address, block, &old);
    if (result == REGION_PRESENT) {
        tmk_misuse(MISUSE_ADDRESS_IN_USE);
        account(tree, old, -1);
    } else if (result == REGION_GIVEN_UP) {
        tmk_misuse(MISUSE_BLOCK_GIVEN_UP);
    }
    return result != REGION_GIVEN_UP;
}

/* Returns NULL unless it took a block out. */
static inline struct tree *take(const void *address, struct block_facts *block) {
    const bool in_use = LOAD(tmk_tree_switches.heap) || LOAD(totals.threads);
    struct tree *tree = address && in_use ? tree_for_blocks() : NULL;
    if (!tree) {
        return NULL;
    }
    const enum region_result result = tmk_regions_take((uintptr_t)address, block);
    if (result == REGION_GIVEN_UP) {
        tmk_misuse(MISUSE_BLOCK_GIVEN_UP);
    } else if (result == REGION_ABSENT && !LOAD(tmk_tree_switches.heap_missed) &&
               !LOAD(tmk_tables.summary->sampled)) {
        tmk_misuse(MISUSE_UNKNOWN_ADDRESS);
    }
    return result == REGION_PRESENT ? tree : NULL;
}

void tmk_block_allocated(const void *address, tmk_site site, uint64_t bytes) {
    struct tree *tree = address && LOAD(tmk_tree_switches.heap) ? tree_for_blocks() : NULL;
    if (!tree) {
        return;
    }
    if (!site_exists(site)) {
        tmk_misuse(MISUSE_UNKNOWN_SITE);
        site = 0;
    }
    const struct block_facts block = {site, 1, bytes};
    if (put_block(tree, address, block)) {
        account(tree, block, 1);
        tree->newest_address = (uintptr_t)address;
    }
}

/* The site is this thread's, and has counted one of the blocks already. */
void tmk_block_sampled_(const void *address, tmk_site site, uint64_t bytes, uint32_t weight,
                        uint32_t buckets) {
    struct tree *tree = address && LOAD(tmk_tree_switches.heap) ? tree_for_blocks() : NULL;
    if (!tree) {
        return;
    }
    STORE(tmk_tables.summary->sampled, true);
    if (!site_exists(site)) {
        tmk_misuse(MISUSE_UNKNOWN_SITE);
        site = 0;
    }
    struct block_facts block = {.site = site, .weight = weight};
    if (!weight || weight > WEIGHT_LIMIT || __builtin_mul_overflow(bytes, weight, &block.bytes)) {
        tmk_misuse(MISUSE_BLOCK_GIVEN_UP);
        return;
    }
    if (site) {
        add(&tmk_tables.sites[site].blocks, weight - 1);
        add(&tmk_tables.sites[site].bytes, block.bytes - bytes);
    }
    if (buckets) {
        tmk_add_(buckets + tmk_size_bucket_(bytes), weight);
    }
    if (put_block(tree, address, block)) {
        account(tree, block, 1);
    }
}

void tmk_block_moved(const void *from, const void *to) {
    struct block_facts block = {0};
    struct tree *tree = take(from, &block);
    if (tree && !(to && put_block(tree, to, block))) {
        account(tree, block, -1);
    } else if (tree && tree->newest_address == (uintptr_t)from) {
        tree->newest_address = (uintptr_t)to;
    }
}

bool tmk_block_freed(const void *address) {
    struct block_facts block = {0};
    struct tree *tree = take(address, &block);
    if (tree) {
        account(tree, block, -1);
        if (tree->newest_address == (uintptr_t)address) {
            tree->newest_address = 0;
            add(&tmk_tables.sites[block.site].short_lived, 1);
        }
    }
    return tree;
}

void tmk_blocks_inherit(const void *key, tmk_site site, uint64_t bytes) {
    STORE(tmk_tree_switches.heap_missed, true);
    struct block_facts block = {0};
    struct tree *tree = take(key, &block);
    if (tree) {
        account(tree, block, -1);
    } else if (key && LOAD(tmk_tree_switches.heap)) {
        tree = tree_for_blocks();
    }
    block = (struct block_facts){site_exists(site) ? site : 0, 1, bytes};
    if (tree && bytes && put_block(tree, key, block)) {
        account(tree, block, 1);
    }
}

struct sweep {
    struct tree *tree;
    tmk_liveness_function *is_live;
    void *context;
};

static bool survives(void *context, uintptr_t address, struct block_facts block) {
    const struct sweep *sweep = context;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table keeps addresses as numbers */
    const bool live = sweep->is_live(sweep->context, (const void *)address);
    if (!live) {
        account(sweep->tree, block, -1);
    } else if (LOAD(tmk_tree_switches.heap)) {
        tmk_survived_(block.site, block.bytes, false);
    }
    return live;
}

void tmk_blocks_sweep(tmk_liveness_function *is_live, void *context) {
    struct sweep sweep = {LOAD(totals.threads) ? tree_for_blocks() : NULL, is_live, context};
    if (sweep.tree && !tmk_regions_filter(survives, &sweep)) {
        tmk_misuse(MISUSE_BLOCK_GIVEN_UP);
    }
}

void tmk_blocks_snapshot(const char *label) {
    if (!LOAD(tmk_tree_switches.heap) || !tree_for_blocks()) {
        return;
    }
    const tmk_string string = tmk_intern(label);
    const uint32_t sites = tmk_tables_used(TABLE_SITES);
    uint64_t rows = 0;
    for (uint32_t number = 0; number < sites; number++) {
        const struct site_entry *site = &tmk_tables.sites[number];
        const uint64_t blocks = LOAD(site->live_blocks);
        if ((int64_t)blocks > 0) {
            tmk_record_row(number, LOAD(site->live_bytes), blocks);
            rows++;
        }
    }
    tmk_record_snapshot(rows, string);
}

uint64_t tmk_blocks_overhead(void) {
    return tmk_pool_bytes() + tmk_edges_bytes() +
           tmk_tables_used(TABLE_NODES) *
               (sizeof(struct node_entry) + sizeof(struct tmk_node_) + sizeof(uint64_t)) +
           tmk_tables_used(TABLE_SITES) * (sizeof(struct site_entry) + sizeof(uint64_t));
}

static bool never(void *context, uintptr_t address, struct block_facts block) {
    (void)context, (void)address, (void)block;
    return false;
}

static void forget_totals(void) {
    STORE(totals.live_bytes, 0);
    STORE(totals.peak_bytes, 0);
    STORE(totals.threads, 0);
}

void tmk_blocks_open(void) {
    tmk_regions_filter(never, NULL);
    forget_totals();
}

void tmk_blocks_forked(void) {
    tmk_regions_forked();
    forget_totals();
}
