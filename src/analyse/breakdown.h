/* Loads as a list or a tree of names, heaviest first, with the small ones put together. */
#pragma once

#include "analyse/stacks.h"

enum shape {
    SHAPE_LIST,
    SHAPE_TOP_DOWN,  /* from the outermost callers */
    SHAPE_BOTTOM_UP, /* from where the loads are, through their callers */
};

/* A bottom-up tree can have far more rows than its profile has nodes. */
enum { TREE_ROW_LIMIT = 1 << 21 };

/* A limit of 0 is none. */
struct breakdown_plan {
    enum grouping grouping;
    enum shape shape;
    bool calls;         /* targets are callees, and not types */
    bool needs_first;   /* rows whose first figure is 0 are of no interest */
    bool keeps_zeros;   /* even rows whose figures are both 0 are */
    uint32_t row_limit; /* below any one row, or at the top */
    uint32_t depth_limit;
    double least_share; /* of all the loads, gains and losses alike */
};

struct branch {
    const struct place_name *name; /* NULL if it stands for others, which were too small */
    uint32_t others;
    uint32_t depth;
    uint32_t children; /* the rows directly below it */
    bool cut;          /* what is below it was past a limit */
    struct weight total;
    struct weight self; /* the part that is in no row below */
};

struct breakdown {
    struct breakdown_plan plan;
    struct weight total;
    GArray *branches; /* of struct branch, depth first. Ties go by name. */
    struct place_names names;
};

/* Takes over `loads`, an array of struct load. */
struct breakdown *breakdown_new(const struct profile *profile, GArray *loads,
                                struct breakdown_plan plan);
void breakdown_free(struct breakdown *breakdown);

typedef struct breakdown owned_breakdown;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_breakdown, breakdown_free)

static inline const struct branch *breakdown_branch(const struct breakdown *breakdown,
                                                    guint index) {
    return &g_array_index(breakdown->branches, struct branch, index);
}
