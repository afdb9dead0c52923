/* A generational copying collector. Objects start in the young generation, are copied within it
   by their first collection, and are promoted by their second. */
#pragma once

#include "object.h"

struct space {
    value *start;
    value *next;
    value *limit;
};

/* The machine allocates by advancing `young.next`. */
extern struct space young;

static inline bool space_holds(const struct space *space, value any) {
    return any >= (value)space->start && any < (value)space->next;
}

/* The runtime's own figures, which owe nothing to tickmark. */
struct heap_statistics {
    size_t minor_collections;
    size_t major_collections;
    size_t allocated_bytes;
    size_t copied_bytes;
    size_t promoted_bytes;
};

/* With `census`, each major collection starts by printing one. */
void heap_start(bool census);
struct heap_statistics heap_statistics(void);

/* The roots are the values from `bottom` up to `top`. Both leave room for any one object. */
void heap_collect(value *bottom, value *top);
void heap_snapshot(value *bottom, value *top);

/* The write barrier, for an old object that now points to a young one. */
void heap_remember(struct object *object);
