#include "base/map.h"

#include "base/hash.h"

static unsigned hash_key(const void *key) { return hash_number(*(const uint64_t *)key); }

GHashTable *map_new(void) {
    hash_prepare();
    return g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
}

void *map_get(GHashTable *map, uint64_t key, size_t size) {
    uint64_t *found = map_find(map, key);
    if (!found) {
        found = g_malloc0(size);
        *found = key;
        g_hash_table_add(map, found);
    }
    return found;
}
