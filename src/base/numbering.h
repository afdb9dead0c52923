/* A map from 64-bit keys to numbers, for giving equal keys one number. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define NO_NUMBER UINT32_MAX

GHashTable *numbering_new(void);

/* NO_NUMBER if the key has none. */
static inline uint32_t numbering_find(GHashTable *numbering, uint64_t key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbering, GSIZE_TO_POINTER(key))) - 1;
}

static inline uint32_t numbering_set(GHashTable *numbering, uint64_t key, uint32_t number) {
    g_hash_table_insert(numbering, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(number + 1));
    return number;
}
