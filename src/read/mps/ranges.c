#include "read/mps/ranges.h"

#include "base/order.h"
#include "model/figure.h"

/* Ranges are never empty and never overlap. Each is its own key, ordered by its limit. */
struct range {
    uint64_t base;
    uint64_t limit;
    uint64_t *owner;
};

static int compare_limits(const void *left_range, const void *right_range, void *context) {
    const uint64_t left = ((const struct range *)left_range)->limit;
    const uint64_t right = ((const struct range *)right_range)->limit;
    (void)context;
    return compare_numbers(left, right);
}

GTree *mps_ranges_new(void) { return g_tree_new_full(compare_limits, NULL, g_free, NULL); }

static void insert(GTree *ranges, struct range range) {
    if (range.base < range.limit) {
        *range.owner += range.limit - range.base;
        g_tree_insert(ranges, g_memdup2(&range, sizeof range), NULL);
    }
}

void mps_ranges_remove(GTree *ranges, uint64_t base, uint64_t size) {
    const uint64_t limit = saturating_add(base, size);
    while (base < limit) {
        GTreeNode *node = g_tree_upper_bound(ranges, &(struct range){.limit = base});
        if (!node) {
            return;
        }
        const struct range old = *(const struct range *)g_tree_node_key(node);
        if (old.base >= limit) {
            return;
        }
        g_tree_remove(ranges, &old);
        *old.owner -= old.limit - old.base;
        insert(ranges, (struct range){old.base, base, old.owner});
        insert(ranges, (struct range){limit, old.limit, old.owner});
        base = old.limit;
    }
}

void mps_ranges_add(GTree *ranges, uint64_t base, uint64_t size, uint64_t *owner) {
    mps_ranges_remove(ranges, base, size);
    insert(ranges, (struct range){base, saturating_add(base, size), owner});
}
