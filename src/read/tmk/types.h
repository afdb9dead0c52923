/* Makes the model's types from the text of declarations. */
#pragma once

#include "format/declaration.h"
#include "model/trace.h"

struct declared_type {
    struct record_type *type; /* NULL if the class is unknown or the declaration is malformed */
    bool malformed;
    enum role role;
    uint32_t cells;
    bool has_texts;
    uint16_t copied_fields; /* a bit for each `str` */
};

struct declared_type types_declare(struct trace *trace, struct slice text);
