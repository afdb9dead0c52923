/* Loads as the leaves of two bounded trees of names, one of sites and one of functions, so that
   any figure can be broken down afterwards. When the trees are full, lighter loads lose their
   paths, and the lightest their names. None is lost, so totals stay exact. */
#pragma once

#include "analyse/stacks.h"

enum { FOREST_TREES = 2 }; /* by BY_SITE and BY_FUNCTION */

struct leaf {
    uint32_t frames[FOREST_TREES]; /* 0 if it has no path */
    uint32_t owner;                /* the name that a list by site charges, or NO_NUMBER */
    uint32_t type;                 /* a name, or NO_NUMBER */
};

struct forest {
    struct place_names names;
    GArray *trees[FOREST_TREES]; /* of struct stack_frame, without weights */
    GArray *leaves;              /* of struct leaf */
    uint32_t *leaf_of_load;
    bool thinned;
};

/* The first figure of each load says how much it matters. With `calls`, its target is a callee. */
void forest_init(struct forest *forest, const struct profile *profile, const GArray *loads,
                 bool calls);
void forest_clear(struct forest *forest);
