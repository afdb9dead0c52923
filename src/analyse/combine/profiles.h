/* Adds profiles together. Places match by their names, and only where they have none by address. */
#pragma once

#include "analyse/heap.h"

struct profile_sum {
    struct profile *profile;
    GHashTable *places;       /* from the bytes of what names one to its index */
    GHashTable *pairs;        /* numbers a point and a callee or type */
    GHashTable *nodes;        /* by parent and pair */
    GHashTable *sites;        /* by node and pair */
    GHashTable *code_objects; /* by place */
};

/* `profile` is empty. */
void profile_sum_init(struct profile_sum *sum, struct profile *profile);
void profile_sum_clear(struct profile_sum *sum);

/* Adds the calls, code objects and sites of a finished heap. What was live at its peak and end goes
   into the sites even if it comes from snapshots. Returns a new array, of each site's new index. */
uint32_t *profile_sum_add(struct profile_sum *sum, const struct heap *heap);
