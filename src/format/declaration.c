#include "format/declaration.h"

#include <stdlib.h>
#include <string.h>

struct slice tmk_slice_take(struct slice *rest, char separator) {
    struct slice part = {rest->bytes, 0};
    while (part.length < rest->length && part.bytes[part.length] != separator) {
        part.length++;
    }
    const size_t taken = part.length + (part.length < rest->length);
    *rest = (struct slice){rest->bytes + taken, rest->length - taken};
    while (part.length && part.bytes[0] == ' ') {
        part = (struct slice){part.bytes + 1, part.length - 1};
    }
    while (part.length && part.bytes[part.length - 1] == ' ') {
        part.length--;
    }
    return part;
}

bool tmk_slice_is(struct slice slice, const char *text) {
    return slice.length == strlen(text) && memcmp(slice.bytes, text, slice.length) == 0;
}

struct declared_field tmk_declaration_next_field(struct slice *fields) {
    struct declared_field field = {.choices = tmk_slice_take(fields, '\t')};
    field.name = tmk_slice_take(&field.choices, ' ');
    field.type = tmk_slice_take(&field.choices, ' ');
    return field;
}

struct declaration tmk_declaration_parse(struct slice text) {
    struct declaration declaration = {.fields = tmk_slice_take(&text, '\n')};
    declaration.description = text;
    declaration.class = tmk_slice_take(&declaration.fields, '\t');
    declaration.name = tmk_slice_take(&declaration.fields, '\t');
    declaration.kind = tmk_slice_take(&declaration.fields, '\t');
    for (struct slice rest = declaration.fields; rest.length; tmk_slice_take(&rest, '\t')) {
        declaration.field_count++;
    }
    return declaration;
}

struct slice tmk_declaration_parameter(const struct declaration *declaration, const char *name) {
    for (struct slice rest = declaration->fields; rest.length;) {
        const struct declared_field field = tmk_declaration_next_field(&rest);
        if (tmk_slice_is(field.name, name)) {
            return field.type;
        }
    }
    return (struct slice){"", 0};
}

uint64_t tmk_declaration_number(const struct declaration *declaration, const char *name) {
    const struct slice value = tmk_declaration_parameter(declaration, name);
    char text[24] = "";
    if (value.length < sizeof text) {
        memcpy(text, value.bytes, value.length);
    }
    return strtoull(text, NULL, 0);
}

uint32_t tmk_declaration_cells(const struct declaration *declaration) {
    static const struct {
        const char *class;
        uint32_t cells;
    } classes[] = {{"counter", 1},
                   {"total", 2},
                   {"log_histogram", 1 + LOG_BIN_COUNT},
                   {"class", 3 + CLASS_BIN_COUNT},
                   {"sizes", SIZE_BUCKET_COUNT}};
    for (size_t index = 0; index < sizeof classes / sizeof *classes; index++) {
        if (tmk_slice_is(declaration->class, classes[index].class)) {
            return classes[index].cells;
        }
    }
    if (!tmk_slice_is(declaration->class, "histogram")) {
        return 0;
    }
    const uint64_t bins = tmk_declaration_number(declaration, "bins");
    return bins - 1 < LINEAR_BIN_LIMIT && tmk_declaration_number(declaration, "width")
               ? 2 + (uint32_t)bins
               : 0;
}
