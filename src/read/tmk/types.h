/* Makes the model's types from the text of declarations. */
#pragma once

#include "format/declaration.h"
#include "model/trace.h"

enum cell_class {
    CELLS_NONE,
    CELLS_COUNTER,
    CELLS_TOTAL,
    CELLS_HISTOGRAM,
    CELLS_LOG_HISTOGRAM,
    CELLS_CLASS,
    CELLS_SIZES,
};

struct cell_layout {
    enum cell_class class;
    uint32_t count;
    uint64_t width; /* of a linear histogram's bins */
};

/* Types that have neither records nor cells, and only give a kind to something else. */
enum instrument {
    INSTRUMENT_NONE,
    INSTRUMENT_CODE,
    INSTRUMENT_CALLS,
    INSTRUMENT_HEAP,
    INSTRUMENT_COUNT
};

struct declared_type {
    struct record_type *type; /* NULL if the class is unknown or the declaration is malformed */
    bool malformed;
    enum role role;
    struct cell_layout cells;
    enum instrument instrument;
    bool has_texts;
    uint16_t copied_fields; /* a bit for each `str` */
};

struct declared_type types_declare(struct trace *trace, struct slice text);
