/* A table's shape, the cells of its rows, and the sink that stores them. */
#pragma once

#include "model/record.h"

enum column_type {
    COLUMN_INTEGER,
    COLUMN_KEY, /* an integer that names its row */
    COLUMN_ADDRESS,
    COLUMN_REAL,
    COLUMN_NUMBER, /* an integer in some rows, and a real in others */
    COLUMN_TEXT,
};

/* Names of tables and columns hold only letters, digits and underscores, in UTF-8. */
struct column {
    const char *name;
    enum column_type type;
};

struct relation {
    const char *name;
    const char *description;
    const struct column *columns;
    uint32_t column_count;
    uint32_t index; /* counts all tables from 0 */
    bool wanted;    /* if not, it gets no rows */
};

enum cell_type { CELL_NULL, CELL_SIGNED, CELL_UNSIGNED, CELL_ADDRESS, CELL_REAL, CELL_TEXT };

/* All zero is NULL. */
struct cell {
    enum cell_type type;
    uint32_t length; /* of text, which is valid UTF-8 without NUL by the time that a sink gets it */
    union {
        int64_t signed_number;
        uint64_t number;
        double real; /* never NaN */
        const char *text;
    };
};

/* Once `error` is set, a sink ignores whatever else it is given. */
struct table_sink {
    /* Is called again when columns have been added at the end. Earlier rows have NULL in those. */
    void (*define)(struct table_sink *sink, const struct relation *relation);
    /* The cells last only for the call. */
    void (*add)(struct table_sink *sink, const struct relation *relation, const struct cell *cells);
    GError *error;
};

#define NULL_CELL ((struct cell){CELL_NULL, 0, {0}})

static inline struct cell cell_unsigned(uint64_t number) {
    return (struct cell){.type = CELL_UNSIGNED, .number = number};
}

static inline struct cell cell_signed(int64_t number) {
    return (struct cell){.type = CELL_SIGNED, .signed_number = number};
}

static inline struct cell cell_address(uint64_t address) {
    return (struct cell){.type = CELL_ADDRESS, .number = address};
}

static inline struct cell cell_real(double real) {
    return __builtin_isnan(real) ? NULL_CELL : (struct cell){.type = CELL_REAL, .real = real};
}

static inline struct cell cell_if(bool known, uint64_t figure) {
    return known ? cell_unsigned(figure) : NULL_CELL;
}

static inline struct cell cell_figure(uint64_t figure) {
    return cell_if(figure != FIGURE_UNKNOWN, figure);
}

static inline struct cell cell_bytes(const char *bytes, size_t length) {
    return (struct cell){bytes ? CELL_TEXT : CELL_NULL, (uint32_t)length, {.text = bytes}};
}

static inline struct cell cell_string(const char *string) {
    return cell_bytes(string, string ? strlen(string) : 0);
}

/* For a field that holds a number of any type. */
static inline struct cell cell_number(enum field_type type, union value value) {
    switch (type) {
    case FIELD_SIGNED:
        return cell_signed(value.signed_number);
    case FIELD_REAL:
        return cell_real(value.real);
    case FIELD_ADDRESS:
        return cell_address(value.number);
    case FIELD_BOOLEAN:
        return cell_unsigned(value.number != 0);
    default:
        return cell_unsigned(value.number);
    }
}
