/* The types, strings and places that stream 0 defines, and so what each record means. */
#pragma once

#include "format/tree.h"
#include "read/tmk/types.h"

enum treatment {
    TREAT_AS_UNDEFINED,
    TREAT_AS_NUMBERS, /* its words are its values */
    TREAT_AS_TEXTS,
    TREAT_AS_BUILT_IN,
    TREAT_AS_IGNORED, /* a definition, or something from a later version */
};

/* Of the records with one number and variant. */
struct meaning {
    struct record_type *type; /* NULL if they have none of their own */
    uint32_t header;          /* as it must be, tail aside */
    uint8_t treatment;
    uint8_t role;
    uint16_t copied_fields; /* a bit for each `str`; other text fields are interned */
};

/* A counter, or the size buckets. */
struct cell_range {
    struct record_type *type;
    uint32_t first;
    struct cell_layout layout;
};

struct defined_place {
    bool defined;
    bool published;
    struct place_fields fields;
};

struct defined_warning {
    const struct text *text; /* in `strings` */
    uint32_t subject;        /* an `enum warning_subject`, or one that is newer */
};

struct definitions {
    struct trace *trace;
    struct meaning meanings[RECORD_NUMBER_LIMIT * 4];
    struct record_type *declared[RECORD_NUMBER_LIMIT];
    bool switched_off[RECORD_NUMBER_LIMIT];
    struct record_type *gap;
    struct record_type *instruments[INSTRUMENT_COUNT]; /* or NULL */
    GHashTable *strings;
    GArray *places;                     /* of struct defined_place, by number */
    GArray *warnings;                   /* of struct defined_warning: the program's own */
    GArray *cell_ranges;                /* of struct cell_range */
    uint16_t range_by_cell[CELL_LIMIT]; /* counted from 1 */
    uint32_t code_by_cell[CELL_LIMIT];  /* at a code object's first cell, its place plus 1 */
    bool has_code;
    bool missing; /* some definitions are lost or malformed */
};

struct definitions *definitions_new(struct trace *trace);
void definitions_free(struct definitions *definitions);

/* Takes any record of stream 0. */
void definitions_add(struct definitions *definitions, const uint64_t *record);

/* These give NULL for what is not defined. String 0 is the null string. */
const struct text *definitions_string(const struct definitions *definitions, uint64_t number);
const struct cell_range *definitions_cell(const struct definitions *definitions, uint64_t cell);

static inline const struct meaning *definitions_meaning(const struct definitions *definitions,
                                                        uint64_t header) {
    return &definitions->meanings[(uint32_t)header >> 16];
}
