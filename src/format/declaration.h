/* The text of a declaration: "class\tname\tkind\tfield type\t...\ndescription". */
#pragma once

#include "format/layout.h"

struct slice {
    const char *bytes;
    size_t length;
};

struct declared_field {
    struct slice name;
    struct slice type;
    struct slice choices; /* "a, b" after the type "enum" */
};

/* Its slices point into the text. */
struct declaration {
    struct slice class;
    struct slice name;
    struct slice kind;
    struct slice description;
    struct slice fields; /* for tmk_declaration_next_field */
    uint32_t field_count;
};

struct declaration tmk_declaration_parse(struct slice text);
struct declared_field tmk_declaration_next_field(struct slice *fields);

/* The value of the parameter `name`, such as a counter's group; empty if there is none. */
struct slice tmk_declaration_parameter(const struct declaration *declaration, const char *name);
/* The same for a C integer literal; 0 if there is none, or it is malformed. */
uint64_t tmk_declaration_number(const struct declaration *declaration, const char *name);

/* How many cells its class has; 0 if none, or if its parameters are wrong. */
uint32_t tmk_declaration_cells(const struct declaration *declaration);

/* Takes from `rest` all up to `separator`, and returns it without the spaces around it. */
struct slice tmk_slice_take(struct slice *rest, char separator);
bool tmk_slice_is(struct slice slice, const char *text);
