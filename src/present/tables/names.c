#include "present/tables/names.h"

#include <stdbool.h>

enum { CHARACTER_LIMIT = 64, BYTE_LIMIT = 200 };

/* Each name's value is the last number that was tried after it. */
GHashTable *unique_names_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_taken(GHashTable *names, const char *name) {
    g_autofree char *key = g_utf8_casefold(name, -1);
    return g_hash_table_contains(names, key);
}

char *unique_names_take(GHashTable *names, const char *name) {
    char *key = g_utf8_casefold(name, -1);
    unsigned number = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(names, key)), 1);
    char *taken = g_strdup(name);
    while (is_taken(names, taken)) {
        g_free(taken);
        taken = g_strdup_printf("%s_%u", name, ++number);
    }
    g_hash_table_insert(names, g_utf8_casefold(taken, -1), NULL);
    g_hash_table_insert(names, key, GUINT_TO_POINTER(number));
    return taken;
}

char *identifier_of(const char *bytes) {
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *name = g_string_new(NULL);
    const char *next = valid;
    for (int count = 0; *next && count < CHARACTER_LIMIT && name->len < BYTE_LIMIT; count++) {
        const gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(name, g_unichar_isalnum(character) ? character : '_');
        next = g_utf8_next_char(next);
    }
    return g_string_free(name, false);
}
