#include "present/tables/csv.h"

#include "present/digits.h"

#include <math.h>

char *cell_write_number(char *out, const struct cell *cell) {
    switch (cell->type) {
    case CELL_SIGNED:
        return digits_write_signed(out, cell->signed_number);
    case CELL_ADDRESS:
        out[0] = '0';
        out[1] = 'x';
        return digits_write_hexadecimal(out + 2, cell->number);
    case CELL_REAL:
        /* Unlike -inf, these are numbers to any reader. */
        return isinf(cell->real) ? g_stpcpy(out, cell->real < 0 ? "-9e999" : "9e999")
                                 : digits_write_real(out, cell->real);
    default:
        return digits_write_unsigned(out, cell->number);
    }
}

/* Some spreadsheets trim spaces first. */
static bool could_be_formula(const char *text, const char *end) {
    while (text < end && *text == ' ') {
        text++;
    }
    return text < end && strchr("=+-@\t\r\n", *text);
}

/* Other separators are quoted too, since a spreadsheet's locale may split at those. */
static char *write_text(char *out, const char *text, const char *end) {
    static const bool special[256] = {
        [','] = true, [';'] = true, ['\t'] = true, ['"'] = true, ['\n'] = true, ['\r'] = true};
    bool quoted = text == end;
    for (const char *next = text; next < end; next++) {
        quoted |= special[(unsigned char)*next];
    }
    *out = '"';
    out += quoted;
    *out = '\'';
    out += could_be_formula(text, end);
    for (; text < end; text++) {
        *out++ = *text;
        *out = '"';
        out += *text == '"';
    }
    *out = '"';
    return out + quoted;
}

void csv_append_row(GString *out, const struct cell *cells, uint32_t count) {
    size_t room = 1;
    for (uint32_t index = 0; index < count; index++) {
        room += 2 * (size_t)cells[index].length + DIGITS_ROOM + 4;
    }
    const size_t start = out->len;
    char *end = g_string_set_size(out, start + room)->str + start;
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        if (cell->type == CELL_TEXT) {
            end = write_text(end, cell->text, cell->text + cell->length);
        } else if (cell->type != CELL_NULL) {
            end = cell_write_number(end, cell);
        } else if (count == 1) {
            end = g_stpcpy(end, "\"\""); /* readers skip an empty line */
        }
        *end++ = ',';
    }
    end[-1] = '\n';
    g_string_truncate(out, (size_t)(end - out->str));
}
