/* The figures that can be broken down by site, as loads on the call tree. */
#pragma once

#include "analyse/heap.h"

/* Each comment gives the two figures of its weights. */
enum measure_kind {
    MEASURE_ALLOCATED,   /* bytes, blocks */
    MEASURE_LIVE,        /* bytes, blocks; at a moment */
    MEASURE_GROWTH,      /* bytes, blocks; at a moment, less those since which it counts */
    MEASURE_SURVIVED,    /* bytes, bytes promoted; summed over collections */
    MEASURE_SHORT_LIVED, /* blocks, blocks allocated */
    MEASURE_CALLS,       /* calls, nothing */
    MEASURE_COUNT,
};

struct measure {
    enum measure_kind kind;
    int64_t at;
    int64_t since;
};

/* Whether the trace gives its first figure, and its second. */
bool measure_is_known(const struct heap *heap, struct measure measure);
bool measure_has_second(const struct heap *heap, struct measure measure);

/* These return a new array of struct load. The measure is known, and its moments were wanted. */
GArray *measure_loads(const struct heap *heap, struct measure measure);

/* The first figure of a measure of sites, other than growth, as a new reference to an array of
   struct site_row. */
GArray *measure_rows(const struct heap *heap, struct measure measure);

/* `lists` holds GArrays of struct site_row. */
GArray *loads_of_rows(const struct profile *profile, const GPtrArray *lists);

/* Entries and bytes, as if each code object were called from the root. */
GArray *loads_of_code(const struct profile *profile);
