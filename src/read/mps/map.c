#include "read/mps/map.h"

/* Random, so that no file can choose keys that collide. */
static uint64_t multiplier;

static unsigned hash_key(const void *key) {
    return (unsigned)((*(const uint64_t *)key * multiplier) >> 32);
}

GHashTable *mps_map_new(void) {
    if (!multiplier) {
        multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    }
    return g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
}

void *mps_map_get(GHashTable *map, uint64_t key, size_t size) {
    uint64_t *found = mps_map_find(map, key);
    if (!found) {
        found = g_malloc0(size);
        *found = key;
        g_hash_table_add(map, found);
    }
    return found;
}
