#include "analyse/string_set.h"

GHashTable *string_set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void string_set_add(GHashTable *set, const char *bytes, size_t length) {
    g_hash_table_add(set, g_utf8_make_valid(bytes, (gssize)length));
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *string_set_take_sorted(GHashTable *set) {
    GPtrArray *strings = g_ptr_array_new_full(g_hash_table_size(set), g_free);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set);
    for (void *string = NULL; g_hash_table_iter_next(&iterator, &string, NULL);) {
        g_ptr_array_add(strings, string);
    }
    g_hash_table_steal_all(set);
    g_ptr_array_sort(strings, compare_strings);
    return strings;
}
