#include "base/numbering.h"

#include "base/hash.h"

_Static_assert(sizeof(void *) == sizeof(uint64_t), "keys are kept as pointers");

static unsigned hash_key(const void *key) { return hash_number(GPOINTER_TO_SIZE(key)); }

GHashTable *numbering_new(void) {
    hash_prepare();
    return g_hash_table_new(hash_key, NULL);
}
