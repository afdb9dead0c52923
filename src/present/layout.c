#include "present/layout.h"

#include "present/escape.h"

#include <stdbool.h>
#include <stdint.h>

enum { COLUMN_LIMIT = 8, GUTTER = 2, REMARK_LIMIT = 2, REMARK_INDENT = 6 };

#define ELLIPSIS "..."

struct row {
    char *cells[COLUMN_LIMIT];
    char *remarks[REMARK_LIMIT];
};

struct table {
    const char *alignments;
    size_t column_count;
    int widths[COLUMN_LIMIT];
    GArray *rows;
};

const char *layout_fit(const char *text, int limit, int *width) {
    for (*width = 0; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        int columns = g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
        if (*width + columns > limit) {
            break;
        }
        *width += columns;
    }
    return text;
}

void layout_paragraph(FILE *out, int first_indent, int indent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = escape_string(raw, ESCAPE_BARE);
    int margin = first_indent;
    for (const char *line = text; *line; margin = indent) {
        int width = 0;
        const char *end = layout_fit(line, LAYOUT_WIDTH - margin, &width);
        const char *space = *end ? memrchr(line, ' ', (size_t)(end - line) + 1) : NULL;
        end = space ? space : end;
        fprintf(out, "%*s%.*s\n", margin, "", (int)(end - line), line);
        line = end + strspn(end, " ");
    }
}

static void clear_row(void *element) {
    struct row *row = element;
    for (size_t column = 0; column < COLUMN_LIMIT; column++) {
        g_free(row->cells[column]);
    }
    for (size_t index = 0; index < REMARK_LIMIT; index++) {
        g_free(row->remarks[index]);
    }
}

struct table *table_new(const char *alignments) {
    struct table *table = g_new0(struct table, 1);
    table->alignments = alignments;
    table->column_count = strlen(alignments);
    g_assert(table->column_count <= COLUMN_LIMIT);
    table->rows = g_array_new(false, true, sizeof(struct row));
    g_array_set_clear_func(table->rows, clear_row);
    return table;
}

void table_add(struct table *table, const char *const *cells) {
    struct row row = {0};
    for (size_t column = 0; column < table->column_count; column++) {
        int width = 0;
        row.cells[column] = escape_string(cells[column], ESCAPE_BARE);
        layout_fit(row.cells[column], LAYOUT_WIDTH + 2, &width);
        table->widths[column] = MAX(table->widths[column], width);
    }
    g_array_append_val(table->rows, row);
}

void table_add_remark(struct table *table, const char *remark) {
    char **remarks = g_array_index(table->rows, struct row, table->rows->len - 1).remarks;
    g_assert(!remarks[REMARK_LIMIT - 1]);
    remarks[remarks[0] != NULL] = g_strdup(remark);
}

static void narrow_names(struct table *table) {
    int excess = -LAYOUT_WIDTH;
    for (size_t column = 0; column < table->column_count; column++) {
        excess += GUTTER + table->widths[column];
    }
    for (; excess > 0; excess--) {
        int *widest = NULL;
        for (size_t column = 0; column < table->column_count; column++) {
            if (table->alignments[column] == 'l' && (!widest || table->widths[column] > *widest)) {
                widest = &table->widths[column];
            }
        }
        if (widest && *widest > (int)sizeof ELLIPSIS) {
            --*widest;
        }
    }
}

static void append_cell(GString *line, const char *text, int column_width, char alignment) {
    int width = 0;
    const char *end = layout_fit(text, column_width, &width);
    const char *mark = *end ? ELLIPSIS : "";
    end = layout_fit(text, column_width - (int)strlen(mark), &width);
    int padding = column_width - width - (int)strlen(mark);
    int before = alignment == 'r' ? padding : 0;
    g_string_append_printf(line, "%*s%.*s%s%*s", GUTTER + before, "", (int)(end - text), text, mark,
                           padding - before, "");
}

/* The first column's names that, once shortened, would read like another. */
static GHashTable *find_lookalikes(const struct table *table) {
    GHashTable *lookalikes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t index = 0; *table->alignments == 'l' && index < table->rows->len; index++) {
        char *name = g_array_index(table->rows, struct row, index).cells[0];
        GString *cell = g_string_new(NULL);
        append_cell(cell, name, table->widths[0], 'l');
        char *other = g_hash_table_lookup(shown, cell->str);
        if (other && !g_str_equal(other, name)) {
            g_hash_table_add(lookalikes, other);
            g_hash_table_add(lookalikes, name);
        }
        g_hash_table_insert(shown, g_string_free(cell, false), name);
    }
    return lookalikes;
}

void table_finish(struct table *table, FILE *out) {
    narrow_names(table);
    g_autoptr(GHashTable) lookalikes = find_lookalikes(table);
    for (uint32_t index = 0; index < table->rows->len; index++) {
        const struct row *row = &g_array_index(table->rows, struct row, index);
        g_autoptr(GString) line = g_string_new(NULL);
        const bool apart = g_hash_table_contains(lookalikes, row->cells[0]);
        if (apart) {
            append_cell(line, row->cells[0], LAYOUT_WIDTH - GUTTER, 'l');
            fprintf(out, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
        for (size_t column = 0; column < table->column_count; column++) {
            append_cell(line, apart && !column ? "" : row->cells[column], table->widths[column],
                        table->alignments[column]);
        }
        fprintf(out, "%s\n", g_strchomp(line->str));
        for (size_t each = 0; each < REMARK_LIMIT && row->remarks[each]; each++) {
            layout_paragraph(out, REMARK_INDENT, REMARK_INDENT, "%s", row->remarks[each]);
        }
    }
    g_array_unref(table->rows);
    g_free(table);
}
