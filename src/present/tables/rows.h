/* What the makers of rows share. */
#pragma once

#include "model/trace.h"
#include "present/tables/fixed.h"

struct rows {
    const struct trace *trace;
    struct table_sink *sink;
    GHashTable *wanted; /* names in lower case, or NULL for all */
    struct relation fixed[FIXED_TABLE_COUNT];
    GPtrArray *scratch; /* texts that last until their row is added */
};

bool rows_want(const struct rows *rows, const char *table);

/* Takes a new string of valid UTF-8, and frees it once the next row has been added. */
struct cell rows_keep(struct rows *rows, char *text);

/* The text as it is shown everywhere: valid, and marked if it was cut. */
struct cell rows_text(struct rows *rows, const struct text *text);
struct cell rows_string(struct rows *rows, const char *string);

static inline struct cell rows_thread(const struct rows *rows, uint32_t thread) {
    return cell_unsigned(trace_thread(rows->trace, thread)->id);
}

static inline void rows_add(struct rows *rows, const struct relation *relation,
                            const struct cell *cells, size_t count) {
    g_assert(count == relation->column_count);
    if (relation->wanted) {
        rows->sink->add(rows->sink, relation, cells);
    }
    if (rows->scratch->len) {
        g_ptr_array_set_size(rows->scratch, 0);
    }
}

/* Adds a row to a fixed table. The cells are not evaluated unless it is wanted. */
#define ADD_ROW(rows, table, ...)                                                                  \
    do {                                                                                           \
        if ((rows)->fixed[table].wanted) {                                                         \
            const struct cell row_[] = {__VA_ARGS__};                                              \
            rows_add(rows, &(rows)->fixed[table], row_, G_N_ELEMENTS(row_));                       \
        }                                                                                          \
    } while (0)
