#include "present/export/terms.h"

void terms_init(struct terms *terms, struct track_writer *writer) {
    *terms = (struct terms){writer, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
}

void terms_clear(struct terms *terms) { g_hash_table_unref(terms->by_text); }

const struct term *terms_find(struct terms *terms, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    struct term *term = g_hash_table_lookup(terms->by_text, valid);
    if (!term) {
        const size_t size = strlen(valid) + 1;
        term = g_malloc(sizeof *term + size);
        term->number = g_hash_table_size(terms->by_text) + 1;
        g_hash_table_insert(terms->by_text, memcpy(term->text, valid, size), term);
        if (terms->writer->add_term) {
            terms->writer->add_term(terms->writer, term);
        }
    }
    return term;
}

const char *name_apart(GHashTable *taken, const char *wanted) {
    char *name = g_strdup(wanted);
    for (unsigned number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", wanted, number);
    }
    g_hash_table_add(taken, name);
    return name;
}
