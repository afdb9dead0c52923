#include "analyse/forest.h"

#include "base/numbering.h"

enum { FRAME_LIMIT = 50 * 1000, LEAVES_WITH_PATHS = 10 * 1000, LEAVES_WITH_NAMES = 13 * 1000 };

/* All the loads' paths, and which of their frames the forest has. */
struct whole_tree {
    GArray *frames;
    uint32_t *ends;   /* by load */
    uint32_t *copies; /* by frame: its index in the forest, or 0 */
};

static struct whole_tree build_tree(struct forest *forest, const GArray *loads,
                                    struct stack_plan plan) {
    plan.ends = g_new(uint32_t, loads->len);
    GArray *frames = stacks_build(&forest->names, loads, plan);
    return (struct whole_tree){frames, plan.ends, g_new0(uint32_t, frames->len)};
}

static void clear_tree(struct whole_tree *tree) {
    g_array_unref(tree->frames);
    g_free(tree->ends);
    g_free(tree->copies);
}

static const struct stack_frame *frame_of(const struct whole_tree *tree, uint32_t index) {
    return &g_array_index(tree->frames, struct stack_frame, index);
}

static uint32_t frames_lacking(const struct whole_tree *tree, guint load) {
    uint32_t count = 0;
    for (uint32_t frame = tree->ends[load]; frame && !tree->copies[frame]; count++) {
        frame = frame_of(tree, frame)->parent;
    }
    return count;
}

static uint32_t copy_path(struct whole_tree *tree, guint load, GArray *into) {
    const guint first = into->len;
    g_array_set_size(into, first + frames_lacking(tree, load));
    uint32_t frame = tree->ends[load];
    for (guint copy = into->len; copy-- > first; frame = frame_of(tree, frame)->parent) {
        const struct stack_frame *original = frame_of(tree, frame);
        tree->copies[frame] = copy;
        g_array_index(into, struct stack_frame, copy) =
            (struct stack_frame){.parent = copy > first ? copy - 1 : tree->copies[original->parent],
                                 .name = original->name};
    }
    return tree->copies[tree->ends[load]];
}

static int heaviest_first(const void *left, const void *right, void *loads) {
    const struct load *all = &g_array_index((GArray *)loads, struct load, 0);
    const int64_t left_weight = all[*(const uint32_t *)left].weight.first;
    const int64_t right_weight = all[*(const uint32_t *)right].weight.first;
    return (left_weight < right_weight) - (left_weight > right_weight);
}

static uint32_t find_leaf(struct forest *forest, GHashTable *known, struct leaf leaf) {
    g_autoptr(GBytes) key = g_bytes_new(&leaf, sizeof leaf);
    const uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
    if (found) {
        return found - 1;
    }
    if (forest->leaves->len >= LEAVES_WITH_NAMES && leaf.owner != NO_NUMBER) {
        return NO_NUMBER;
    }
    g_array_append_val(forest->leaves, leaf);
    g_hash_table_insert(known, g_steal_pointer(&key), GUINT_TO_POINTER(forest->leaves->len));
    return forest->leaves->len - 1;
}

static void free_key(void *key) { g_bytes_unref(key); }

void forest_init(struct forest *forest, const struct profile *profile, const GArray *loads,
                 bool calls) {
    *forest = (struct forest){.leaves = g_array_new(false, false, sizeof(struct leaf)),
                              .leaf_of_load = g_new(uint32_t, loads->len)};
    place_names_init(&forest->names, profile);
    struct whole_tree trees[FOREST_TREES];
    for (enum grouping by = BY_SITE; by <= BY_FUNCTION; by++) {
        trees[by] = build_tree(forest, loads, (struct stack_plan){by, true, calls, NULL});
        forest->trees[by] =
            g_array_set_size(g_array_new(false, true, sizeof(struct stack_frame)), 1);
    }
    struct whole_tree owners =
        build_tree(forest, loads,
                   (struct stack_plan){.grouping = calls ? BY_FUNCTION : BY_SITE, .calls = calls});

    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t load = 0; load < loads->len; load++) {
        g_array_append_val(order, load);
    }
    g_array_sort_with_data(order, heaviest_first, (void *)loads);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_key, NULL);
    for (guint rank = 0; rank < order->len; rank++) {
        const uint32_t load = g_array_index(order, uint32_t, rank);
        const uint32_t type = calls ? 0 : g_array_index(loads, struct load, load).target;
        struct leaf leaf = {.owner = frame_of(&owners, owners.ends[load])->name,
                            .type = type ? place_names_find_function(&forest->names, BY_TYPE, type)
                                         : NO_NUMBER};
        uint64_t frames = 0;
        for (size_t by = 0; by < FOREST_TREES && !forest->thinned; by++) {
            frames += forest->trees[by]->len + frames_lacking(&trees[by], load);
        }
        forest->thinned |= frames > FRAME_LIMIT || forest->leaves->len >= LEAVES_WITH_PATHS;
        for (size_t by = 0; by < FOREST_TREES && !forest->thinned; by++) {
            leaf.frames[by] = copy_path(&trees[by], load, forest->trees[by]);
        }
        const uint32_t found = find_leaf(forest, known, leaf);
        forest->leaf_of_load[load] =
            found != NO_NUMBER
                ? found
                : find_leaf(forest, known, (struct leaf){.owner = NO_NUMBER, .type = NO_NUMBER});
    }
    clear_tree(&owners);
    for (size_t by = 0; by < FOREST_TREES; by++) {
        clear_tree(&trees[by]);
    }
}

void forest_clear(struct forest *forest) {
    place_names_clear(&forest->names);
    for (size_t by = 0; by < FOREST_TREES; by++) {
        g_array_unref(forest->trees[by]);
    }
    g_array_unref(forest->leaves);
    g_free(forest->leaf_of_load);
}
