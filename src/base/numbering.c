#include "base/numbering.h"

_Static_assert(sizeof(void *) == sizeof(uint64_t), "keys are kept as pointers");

/* Random, so that no file can be made whose keys all collide. */
static uint64_t multiplier;

static unsigned hash_key(const void *key) {
    return (unsigned)(GPOINTER_TO_SIZE(key) * multiplier >> 32);
}

GHashTable *numbering_new(void) {
    if (!multiplier) {
        multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    }
    return g_hash_table_new(hash_key, NULL);
}
