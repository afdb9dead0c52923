#include "format/declaration.h"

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
