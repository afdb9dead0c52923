#include "read/tmk/rows.h"

/* Rows of zeros pack into almost nothing. Real ones take over a byte each. */
enum { LEAST_ROOM = 1 << 20 };

static void free_rows(void *rows) {
    if (rows) {
        g_array_unref(rows);
    }
}

void rows_init(struct rows *rows, const struct tree_facts *tree, uint64_t file_size) {
    *rows = (struct rows){
        .tree = tree,
        .open = g_ptr_array_new_with_free_func(free_rows),
        .closed = g_ptr_array_new_with_free_func(free_rows),
        .room = MIN(LEAST_ROOM + file_size, ENTRY_LIMIT),
    };
}

void rows_clear(struct rows *rows) {
    g_ptr_array_unref(rows->open);
    g_ptr_array_unref(rows->closed);
}

static GArray *open_rows(struct rows *rows, uint32_t thread) {
    if (thread >= rows->open->len) {
        g_ptr_array_set_size(rows->open, (int)thread + 1);
    }
    if (!rows->open->pdata[thread]) {
        rows->open->pdata[thread] = g_array_new(false, false, sizeof(struct site_row));
    }
    return rows->open->pdata[thread];
}

void rows_add(struct rows *rows, uint32_t thread, const uint64_t *fields) {
    if (!rows->room) {
        return;
    }
    const uint32_t site = fields[0] < rows->tree->site_count ? rows->tree->sites[fields[0]] : 0;
    const struct site_row row = {.site = site, .bytes = fields[1], .blocks = fields[2]};
    rows->unknown_sites |= fields[0] && !site;
    rows->room--;
    g_array_append_val(open_rows(rows, thread), row);
}

static GArray *take(struct rows *rows, uint32_t thread) {
    GArray *taken = open_rows(rows, thread);
    rows->open->pdata[thread] = NULL;
    rows->room += taken->len;
    return taken;
}

void rows_forget(struct rows *rows, uint32_t thread) { g_array_unref(take(rows, thread)); }

GArray *rows_close(struct rows *rows, uint32_t thread, uint64_t count) {
    GArray *taken = take(rows, thread);
    if (taken->len != count) {
        g_array_unref(taken);
        return NULL;
    }
    g_ptr_array_add(rows->closed, taken);
    return taken;
}

void rows_release(struct rows *rows) { g_ptr_array_set_size(rows->closed, 0); }
