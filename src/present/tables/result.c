#include "present/tables/result.h"

#include "present/digits.h"
#include "present/escape.h"
#include "present/tables/csv.h"
#include "present/tables/database.h"
#include "present/tables/names.h"

#include <math.h>

enum {
    PAGE_BYTES = 4 << 20, /* of rows that are measured before any of them is printed */
    STREAM_BYTES = 64 << 10,
    WIDTH_LIMIT = 120, /* a wider cell pushes the rest of its own row along */
    GUTTER = 2,
};

struct result_column {
    bool is_address;
    bool has_text;
    size_t width;
    char *key; /* for JSON */
};

struct result {
    sqlite3_stmt *statement;
    enum result_style style;
    FILE *out;
    uint32_t count;
    struct result_column *columns;
    struct cell *cells;
    GPtrArray *scratch;
    GString *page; /* as text, cells that each end with a NUL */
    uint64_t rows;
    bool ruled; /* the line under the heading has been printed */
};

static struct cell cell_of_bytes(struct result *result, const char *bytes, size_t length) {
    bytes = bytes ? bytes : "";
    if (result->style == RESULT_CSV_ESCAPED) {
        char *escaped = g_malloc(length * ESCAPE_GROWTH + 1);
        g_ptr_array_add(result->scratch, escaped);
        return cell_bytes(escaped,
                          (size_t)(escape_write(escaped, bytes, length, ESCAPE_BARE) - escaped));
    }
    if (result->style == RESULT_CSV && !g_utf8_validate_len(bytes, length, NULL)) {
        char *valid = g_utf8_make_valid(bytes, (gssize)length);
        g_ptr_array_add(result->scratch, valid);
        return cell_string(valid);
    }
    return cell_bytes(bytes, length);
}

static struct cell read_cell(struct result *result, int column) {
    sqlite3_stmt *statement = result->statement;
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
        return NULL_CELL;
    }
    if (type == SQLITE_FLOAT) {
        return cell_real(sqlite3_column_double(statement, column));
    }
    if (type == SQLITE_INTEGER) {
        const int64_t number = sqlite3_column_int64(statement, column);
        return result->columns[column].is_address ? cell_address((uint64_t)number)
                                                  : cell_signed(number);
    }
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    const size_t length = (size_t)sqlite3_column_bytes(statement, column);
    guint64 large = 0;
    if (type == SQLITE_BLOB && length == LARGE_NUMBER_DIGITS &&
        g_ascii_string_to_unsigned(bytes, 10, (guint64)INT64_MAX + 1, UINT64_MAX, &large, NULL)) {
        return cell_unsigned(large);
    }
    return cell_of_bytes(result, bytes, length);
}

static void append_cell(GString *page, const struct cell *cell, bool json) {
    const size_t start = page->len;
    char *end =
        g_string_set_size(page, start + (size_t)cell->length * ESCAPE_GROWTH + 2 * DIGITS_ROOM)
            ->str +
        start;
    const bool infinite = cell->type == CELL_REAL && isinf(cell->real);
    const bool quoted = json && (cell->type == CELL_TEXT || cell->type == CELL_ADDRESS || infinite);
    *end = '"';
    end += quoted;
    if (cell->type == CELL_NULL) {
        end = g_stpcpy(end, json ? "null" : "NULL");
    } else if (cell->type == CELL_TEXT) {
        end = escape_write(end, cell->text, cell->length, json ? ESCAPE_QUOTED : ESCAPE_BARE);
    } else if (infinite) {
        end = g_stpcpy(end, cell->real < 0 ? "-inf" : "inf");
    } else {
        end = cell_write_number(end, cell);
    }
    *end = '"';
    g_string_truncate(page, (size_t)(end + quoted - page->str));
}

static size_t width_of(const char *text) {
    size_t width = 0;
    while (*text) {
        const gunichar wide = (unsigned char)*text < 0x80 ? 0 : g_utf8_get_char(text);
        width += !wide ? 1 : g_unichar_iszerowidth(wide) ? 0 : 1 + (size_t)g_unichar_iswide(wide);
        text = g_utf8_next_char(text);
    }
    return width;
}

static void append_text_row(struct result *result, bool heading) {
    for (uint32_t index = 0; index < result->count; index++) {
        struct result_column *column = &result->columns[index];
        const size_t start = result->page->len;
        append_cell(result->page, &result->cells[index], false);
        const size_t width = width_of(result->page->str + start);
        column->width = MAX(column->width, MIN(width, WIDTH_LIMIT));
        column->has_text |= !heading && result->cells[index].type == CELL_TEXT;
        g_string_append_c(result->page, '\0');
    }
}

static void append_json_row(struct result *result) {
    g_string_append(result->page, result->rows ? ",\n  {" : "\n  {");
    for (uint32_t index = 0; index < result->count; index++) {
        g_string_append(g_string_append(result->page, index ? ", " : ""),
                        result->columns[index].key);
        append_cell(result->page, &result->cells[index], true);
    }
    g_string_append_c(result->page, '}');
}

static void append_repeated(GString *line, char character, size_t count) {
    const size_t start = line->len;
    memset(g_string_set_size(line, start + count)->str + start, character, count);
}

static void print_line(GString *line, FILE *out) {
    fwrite(line->str, 1, line->len, out);
    fputc('\n', out);
    g_string_truncate(line, 0);
}

static void print_text_page(struct result *result) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *text = result->page->str; text < result->page->str + result->page->len;) {
        size_t owed = 0; /* spaces, which never end a line */
        for (uint32_t index = 0; index < result->count; index++, text += strlen(text) + 1) {
            const struct result_column *column = &result->columns[index];
            const size_t width = width_of(text);
            const size_t padding = column->width - MIN(width, column->width);
            owed += column->has_text ? 0 : padding;
            if (*text) {
                append_repeated(line, ' ', owed);
                g_string_append(line, text);
                owed = 0;
            }
            owed += GUTTER + (column->has_text ? padding : 0);
        }
        print_line(line, result->out);
        if (!result->ruled) {
            for (uint32_t index = 0; index < result->count; index++) {
                append_repeated(line, ' ', index ? GUTTER : 0);
                append_repeated(line, '-', result->columns[index].width);
            }
            print_line(line, result->out);
            result->ruled = true;
        }
    }
}

static void print_page(struct result *result) {
    if (result->style == RESULT_TEXT) {
        print_text_page(result);
    } else {
        fwrite(result->page->str, 1, result->page->len, result->out);
    }
    g_string_truncate(result->page, 0);
}

static void append_row(struct result *result, bool heading) {
    if (result->style == RESULT_TEXT) {
        append_text_row(result, heading);
    } else if (result->style != RESULT_JSON) {
        csv_append_row(result->page, result->cells, result->count);
    } else if (heading) {
        g_string_append_c(result->page, '[');
    } else {
        append_json_row(result);
    }
    g_ptr_array_set_size(result->scratch, 0);
}

/* A join can repeat a column's name, and one JSON key would hide the other. */
static void describe_columns(struct result *result) {
    g_autoptr(GHashTable) keys = unique_names_new();
    for (uint32_t index = 0; index < result->count; index++) {
        const char *name = sqlite3_column_name(result->statement, (int)index);
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        g_autofree char *unique = unique_names_take(keys, valid);
        g_autofree char *escaped = escape_string(unique, ESCAPE_QUOTED);
        result->cells[index] = cell_of_bytes(result, name, strlen(name));
        result->columns[index] = (struct result_column){
            .is_address =
                !g_strcmp0(sqlite3_column_decltype(result->statement, (int)index), ADDRESS_TYPE),
            .key = g_strdup_printf("\"%s\": ", escaped)};
    }
}

bool result_print(sqlite3_stmt *statement, enum result_style style, FILE *out) {
    const uint32_t count = (uint32_t)sqlite3_column_count(statement);
    struct result_column *columns = g_new(struct result_column, count);
    struct cell *cells = g_new(struct cell, count);
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) page = g_string_new(NULL);
    struct result result = {statement, style, out, count, columns, cells, scratch, page, 0, false};
    describe_columns(&result);
    append_row(&result, true);
    int status = SQLITE_DONE;
    for (; !ferror(out) && (status = sqlite3_step(statement)) == SQLITE_ROW; result.rows++) {
        for (uint32_t index = 0; index < count; index++) {
            cells[index] = read_cell(&result, (int)index);
        }
        append_row(&result, false);
        if (page->len >= (style == RESULT_TEXT ? PAGE_BYTES : STREAM_BYTES)) {
            print_page(&result);
        }
    }
    if (status == SQLITE_DONE) {
        g_string_append(page, style != RESULT_JSON ? "" : result.rows ? "\n]\n" : "]\n");
        print_page(&result);
    }
    for (uint32_t index = 0; index < count; index++) {
        g_free(columns[index].key);
    }
    g_free(columns);
    g_free(cells);
    return status == SQLITE_DONE || status == SQLITE_ROW;
}
