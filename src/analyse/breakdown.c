/* A row is split only once it is known to be shown, so a bottom-up tree costs no more than its
   depth times its loads. Each row owns a range of items, from which its children are made. */
#include "analyse/breakdown.h"

/* Of items moved in making a bottom-up tree: a few seconds' worth. */
#define STEP_LIMIT (UINT64_C(1) << 28)

/* A profile that is spread thin still shows something. */
enum { FEWEST_AT_TOP = 5 };

struct item {
    uint32_t frame;
    struct weight weight;
};

struct candidate {
    struct branch branch;
    uint32_t first_item;
    uint32_t item_count;
};

struct walk {
    struct breakdown *breakdown;
    const struct stack_frame *frames;
    double least;
    uint64_t steps;
    struct item *items;
    GArray *pending; /* of struct candidate: the next is last */

    uint32_t *first_child; /* top-down: by frame, where its children start among the items */
    struct item *spare;    /* bottom-up: room to sort items in */
    uint32_t *by_name;     /* bottom-up: during a split, a name's place in `pending` plus 1 */
};

static struct candidate *pending_at(const struct walk *walk, guint index) {
    return &g_array_index(walk->pending, struct candidate, index);
}

static const struct place_name *name_of(const struct walk *walk, uint32_t frame) {
    return walk->breakdown->names.all->pdata[walk->frames[frame].name];
}

/* Items are the frames with their totals, in order of parent. Returns how many the root has. */
static uint32_t prepare_top_down(struct walk *walk, uint32_t count) {
    g_assert(count > 0);
    struct weight *totals = g_new0(struct weight, count);
    uint32_t *first = walk->first_child = g_new0(uint32_t, (size_t)count + 1);
    for (uint32_t frame = count; --frame;) {
        weight_add(&totals[frame], walk->frames[frame].self);
        weight_add(&totals[walk->frames[frame].parent], totals[frame]);
        first[walk->frames[frame].parent]++;
    }
    for (uint32_t frame = 0; frame < count; frame++) {
        first[frame + 1] += first[frame];
    }
    for (uint32_t frame = count; --frame;) {
        walk->items[--first[walk->frames[frame].parent]] = (struct item){frame, totals[frame]};
    }
    g_free(totals);
    return first[1];
}

static void split_top_down(struct walk *walk, uint32_t first_item, uint32_t count) {
    const struct item *items = walk->items + first_item;
    for (const struct item *item = items; item < items + count; item++) {
        const uint32_t *first = &walk->first_child[item->frame];
        const struct candidate child = {{.name = name_of(walk, item->frame),
                                         .total = item->weight,
                                         .self = walk->frames[item->frame].self},
                                        first[0],
                                        first[1] - first[0]};
        g_array_append_val(walk->pending, child);
    }
}

/* Items are the frames that bear loads. They climb towards the root as rows are split. */
static uint32_t prepare_bottom_up(struct walk *walk, uint32_t count) {
    uint32_t used = 0;
    for (uint32_t frame = 1; frame < count; frame++) {
        if (!weight_is_zero(walk->frames[frame].self)) {
            walk->items[used++] = (struct item){frame, walk->frames[frame].self};
        }
    }
    walk->spare = g_new(struct item, count);
    walk->by_name = g_new0(uint32_t, walk->breakdown->names.all->len);
    return used;
}

static struct candidate *candidate_for(struct walk *walk, uint32_t frame) {
    uint32_t *place = &walk->by_name[walk->frames[frame].name];
    if (!*place) {
        const struct candidate child = {.branch.name = name_of(walk, frame)};
        *place = g_array_append_val(walk->pending, child)->len;
    }
    return pending_at(walk, *place - 1);
}

static void split_bottom_up(struct walk *walk, uint32_t first, uint32_t count) {
    const guint start = walk->pending->len;
    const struct item *items = memcpy(walk->spare, walk->items + first, count * sizeof *items);
    for (const struct item *item = items; item < items + count; item++) {
        struct candidate *child = candidate_for(walk, item->frame);
        weight_add(&child->branch.total, item->weight);
        if (walk->frames[item->frame].parent) {
            child->item_count++;
        } else {
            weight_add(&child->branch.self, item->weight);
        }
    }
    for (guint index = start; index < walk->pending->len; index++) {
        first += pending_at(walk, index)->item_count;
        pending_at(walk, index)->first_item = first;
    }
    for (const struct item *item = items; item < items + count; item++) {
        const uint32_t parent = walk->frames[item->frame].parent;
        if (parent) {
            walk->items[--candidate_for(walk, item->frame)->first_item] =
                (struct item){parent, item->weight};
        }
    }
    for (guint index = start; index < walk->pending->len; index++) {
        walk->by_name[pending_at(walk, index)->branch.name->index] = 0;
    }
    walk->steps += count;
}

static int compare_lightest_first(const void *left_pointer, const void *right_pointer) {
    const struct branch *left = &((const struct candidate *)left_pointer)->branch;
    const struct branch *right = &((const struct candidate *)right_pointer)->branch;
    if (magnitude(left->total.first) != magnitude(right->total.first)) {
        return magnitude(left->total.first) < magnitude(right->total.first) ? -1 : 1;
    }
    return place_name_compare(right->name, left->name);
}

static bool is_of_interest(const struct breakdown_plan *plan, const struct candidate *candidate) {
    const struct weight total = candidate->branch.total;
    if (plan->needs_first) {
        return total.first != 0;
    }
    /* Gains and losses below it may cancel. */
    return plan->keeps_zeros || !weight_is_zero(total) || candidate->item_count;
}

static void put_aside(struct branch *others, const struct branch *branch) {
    others->others++;
    weight_add(&others->total, branch->total);
    others->self = others->total;
}

static bool is_small(const struct walk *walk, const struct candidate *candidate) {
    return (double)magnitude(candidate->branch.total.first) < walk->least;
}

/* Sorts the candidates from `start` on, and puts the small ones together. */
static void choose(struct walk *walk, guint start, uint32_t depth) {
    const struct breakdown_plan *plan = &walk->breakdown->plan;
    guint end = start;
    for (guint index = start; index < walk->pending->len; index++) {
        struct candidate *candidate = pending_at(walk, index);
        candidate->branch.depth = depth;
        if (is_of_interest(plan, candidate)) {
            *pending_at(walk, end++) = *candidate;
        }
    }
    g_array_set_size(walk->pending, end);
    if (end == start) {
        return;
    }
    qsort(pending_at(walk, start), end - start, sizeof(struct candidate), compare_lightest_first);
    const guint fewest = depth ? 0 : FEWEST_AT_TOP;
    const guint most = plan->row_limit ? plan->row_limit : G_MAXUINT;
    struct candidate others = {.branch.depth = depth};
    for (guint next = start;
         end - next > most || (end - next > fewest && is_small(walk, pending_at(walk, next)));
         next++) {
        put_aside(&others.branch, &pending_at(walk, next)->branch);
    }
    if (others.branch.others) {
        g_array_remove_range(walk->pending, start, others.branch.others - 1);
        *pending_at(walk, start) = others;
    }
}

/* Returns how many rows it made pending. */
static uint32_t split(struct walk *walk, uint32_t first_item, uint32_t item_count, uint32_t depth) {
    const guint start = walk->pending->len;
    if (walk->first_child) {
        split_top_down(walk, first_item, item_count);
    } else {
        split_bottom_up(walk, first_item, item_count);
    }
    choose(walk, start, depth);
    return walk->pending->len - start;
}

static bool may_split(const struct walk *walk, const struct branch *branch) {
    const struct breakdown *breakdown = walk->breakdown;
    return branch->depth + 1 != breakdown->plan.depth_limit && walk->steps < STEP_LIMIT &&
           breakdown->branches->len + walk->pending->len < TREE_ROW_LIMIT;
}

static void add_branches(struct breakdown *breakdown, const GArray *frames) {
    struct walk walk = {
        .breakdown = breakdown,
        .frames = &g_array_index(frames, struct stack_frame, 0),
        .items = g_new0(struct item, frames->len),
        .pending = g_array_new(false, false, sizeof(struct candidate)),
    };
    for (guint frame = 0; frame < frames->len; frame++) {
        weight_add(&breakdown->total, walk.frames[frame].self);
        walk.least += (double)magnitude(walk.frames[frame].self.first);
    }
    walk.least *= breakdown->plan.least_share;
    const bool bottom_up = breakdown->plan.shape == SHAPE_BOTTOM_UP;
    split(&walk, 0, (bottom_up ? prepare_bottom_up : prepare_top_down)(&walk, frames->len), 0);
    while (walk.pending->len) {
        struct candidate next = *pending_at(&walk, walk.pending->len - 1);
        g_array_set_size(walk.pending, walk.pending->len - 1);
        next.branch.cut = next.item_count && !may_split(&walk, &next.branch);
        if (next.item_count && !next.branch.cut) {
            next.branch.children =
                split(&walk, next.first_item, next.item_count, next.branch.depth + 1);
        }
        g_array_append_val(breakdown->branches, next.branch);
    }
    g_array_unref(walk.pending);
    g_free(walk.items);
    g_free(walk.first_child);
    g_free(walk.spare);
    g_free(walk.by_name);
}

struct breakdown *breakdown_new(const struct profile *profile, GArray *loads,
                                struct breakdown_plan plan) {
    struct breakdown *breakdown = g_new0(struct breakdown, 1);
    breakdown->plan = plan;
    breakdown->branches = g_array_new(false, false, sizeof(struct branch));
    place_names_init(&breakdown->names, profile);
    g_autoptr(GArray) frames = stacks_build(
        &breakdown->names, loads,
        (struct stack_plan){plan.grouping, plan.shape != SHAPE_LIST, plan.calls, NULL});
    g_array_unref(loads);
    add_branches(breakdown, frames);
    return breakdown;
}

void breakdown_free(struct breakdown *breakdown) {
    place_names_clear(&breakdown->names);
    g_array_unref(breakdown->branches);
    g_free(breakdown);
}
