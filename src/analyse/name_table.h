/* Rows of figures by name, so that record types of the same name add up. */
#pragma once

#include "model/schema.h"

/* A row is any struct whose first member is `const char *name`, which holds valid UTF-8. */
struct name_table {
    size_t row_size;
    GPtrArray *rows;
    GHashTable *by_name;
    GPtrArray *by_type;
};

void name_table_init(struct name_table *table, size_t row_size);
void name_table_clear(struct name_table *table);
void name_table_sort(struct name_table *table, GCompareFunc compare_row_pointers);
void *name_table_named(struct name_table *table, const char *bytes);
void *name_table_find(struct name_table *table, const struct record_type *type);

/* The row for the type's name. A new row is all zero. Rows never move. */
static inline void *name_table_row(struct name_table *table, const struct record_type *type) {
    const GPtrArray *known = table->by_type;
    return G_LIKELY(type->index < known->len && known->pdata[type->index])
               ? known->pdata[type->index]
               : name_table_find(table, type);
}

/* For sorting: the larger figure first, and ties by name. */
int compare_largest_first(uint64_t left, uint64_t right, const char *left_name,
                          const char *right_name);
