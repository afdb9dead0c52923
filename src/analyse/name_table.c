#include "analyse/name_table.h"

void name_table_init(struct name_table *table, size_t row_size) {
    *table = (struct name_table){
        .row_size = row_size,
        .rows = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_type = g_ptr_array_new(),
    };
}

void name_table_clear(struct name_table *table) {
    g_ptr_array_unref(table->rows);
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->by_type);
}

void name_table_sort(struct name_table *table, GCompareFunc compare_row_pointers) {
    g_ptr_array_sort(table->rows, compare_row_pointers);
}

void *name_table_named(struct name_table *table, const char *bytes) {
    /* Names that would be shown alike must share a row, or one JSON key would hide another. */
    char *name = g_utf8_make_valid(bytes, -1);
    const char **row = g_hash_table_lookup(table->by_name, name);
    if (row) {
        g_free(name);
    } else {
        row = g_malloc0(table->row_size);
        *row = name;
        g_hash_table_insert(table->by_name, name, row);
        g_ptr_array_add(table->rows, row);
    }
    return row;
}

void *name_table_find(struct name_table *table, const struct record_type *type) {
    void *row = name_table_named(table, type->name);
    if (type->index >= table->by_type->len) {
        g_ptr_array_set_size(table->by_type, (int)type->index + 1);
    }
    table->by_type->pdata[type->index] = row;
    return row;
}

int compare_largest_first(uint64_t left, uint64_t right, const char *left_name,
                          const char *right_name) {
    if (left != right) {
        return left > right ? -1 : 1;
    }
    return g_strcmp0(left_name, right_name);
}
