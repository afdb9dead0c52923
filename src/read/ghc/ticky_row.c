/* Three numbers stand right-aligned with nothing between their fields. One that fills its field
   touches the one before, and one that is wider pushes the rest of the row to the right. */
#include "read/ghc/ticky_row.h"

#include "read/ghc/lines.h"

enum {
    NUMBER_COUNT = 3,
    NARROW = 11,
    WIDE = 12,             /* recent versions' fields of bytes */
    WIDE_NAME_COLUMN = 80, /* those versions start names beyond this */
};

static size_t digits_at(const char *text) { return strspn(text, "0123456789"); }

bool ticky_row_parse(const char *line, size_t name_column, struct ticky_row *row) {
    const size_t bytes_width = name_column > WIDE_NAME_COLUMN ? WIDE : NARROW;
    uint64_t numbers[NUMBER_COUNT];
    const char *field = line;
    *row = (struct ticky_row){0};
    for (size_t index = 0; index < NUMBER_COUNT; index++) {
        const size_t width = index ? bytes_width : NARROW;
        const size_t blanks = strspn(field, " ");
        size_t digits = digits_at(field + blanks);
        if (blanks >= width || blanks + digits < width) {
            return false;
        }
        const size_t excess = blanks + digits - width;
        if (blanks || (index + 1 < NUMBER_COUNT && excess >= bytes_width)) {
            row->guessed |= !blanks && excess % bytes_width;
            digits -= excess;
        }
        if (!lines_parse_count(field + blanks, digits, &numbers[index])) {
            return false;
        }
        field += blanks + digits;
        name_column += blanks + digits - width;
    }
    if (*field != ' ' || strlen(line) <= name_column) {
        return false;
    }
    row->entries = numbers[0];
    row->allocated_bytes = numbers[1];
    row->instance_bytes = numbers[2];
    row->name = line + name_column;
    return true;
}
