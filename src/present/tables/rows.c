#include "present/tables/rows.h"

bool rows_want(const struct rows *rows, const char *table) {
    g_autofree char *lower = g_ascii_strdown(table, -1);
    return !rows->wanted || g_hash_table_contains(rows->wanted, lower);
}

struct cell rows_keep(struct rows *rows, char *text) {
    g_ptr_array_add(rows->scratch, text);
    return cell_string(text);
}

struct cell rows_text(struct rows *rows, const struct text *text) {
    if (!text || !text->bytes) {
        return NULL_CELL;
    }
    if (!text->cut && g_utf8_validate_len(text->bytes, text->length, NULL)) {
        return cell_bytes(text->bytes, text->length);
    }
    g_autofree char *valid = g_utf8_make_valid(text->bytes, text->length);
    return rows_keep(rows, g_strconcat(valid, text->cut ? "…" : "", NULL));
}

struct cell rows_string(struct rows *rows, const char *string) {
    return rows_text(rows, &(struct text){string, string ? (uint32_t)strlen(string) : 0, false});
}
