/* Structures found by a 64-bit key, which is the first member of each. */
#pragma once

#include <glib.h>
#include <stdint.h>

GHashTable *map_new(void);

/* Adds the structure, all zero but for its key, if it is not there. */
void *map_get(GHashTable *map, uint64_t key, size_t size);

static inline void *map_find(GHashTable *map, uint64_t key) {
    return g_hash_table_lookup(map, &key);
}
