/* Loads gathered into a tree of names. Inlined frames are expanded, and paths that have the same
   names are one. It takes time in proportion to the nodes and loads, however deep they lie. */
#pragma once

#include "analyse/place_names.h"
#include "analyse/weight.h"

/* Index 0 is the root, which has no name. A parent has a lower index than its children. */
struct stack_frame {
    uint32_t parent;
    uint32_t name;
    struct weight self; /* of the loads that end here */
};

struct stack_plan {
    enum grouping grouping;
    bool whole_paths; /* if not, there is one level, and below call points their callees */
    bool calls;       /* targets are callees, and not types */
    uint32_t *ends;   /* if set, receives for each load the frame where it ends */
};

/* Returns a new array of struct stack_frame. */
GArray *stacks_build(struct place_names *names, const GArray *loads, struct stack_plan plan);

/* Whether the point is in the function that the node called, as far as can be told. */
bool point_is_inside(const struct place *point, const struct place *callee);
