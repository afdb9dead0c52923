#include "census.h"

#include "fail.h"
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

/* Each object that has been found, once. Those that are in it are marked. */
struct found {
    struct object **objects;
    size_t count;
    size_t capacity;
};

static void visit(struct found *found, value any) {
    if (!is_number(any) && as_object(any)->kind == INDIRECTION) {
        any = as_object(any)->fields[0];
    }
    if (is_number(any) || as_object(any)->marked || any == shapes[as_object(any)->shape].constant) {
        return;
    }
    if (found->count == found->capacity) {
        found->capacity = 2 * found->capacity + 64;
        found->objects = or_fail(reallocarray(found->objects, found->capacity, sizeof(value)));
    }
    as_object(any)->marked = true;
    found->objects[found->count++] = as_object(any);
}

void census_print(const value *bottom, const value *top) {
    struct found found = {0};
    for (const value *root = bottom; root < top; root++) {
        visit(&found, *root);
    }
    for (size_t next = 0; next < found.count; next++) {
        for (size_t index = 0; index < live_fields(found.objects[next]); index++) {
            visit(&found, found.objects[next]->fields[index]);
        }
    }

    size_t blocks[SHAPE_LIMIT] = {0};
    size_t bytes[SHAPE_LIMIT] = {0};
    for (size_t next = 0; next < found.count; next++) {
        struct object *object = found.objects[next];
        object->marked = false;
        blocks[object->shape]++;
        bytes[object->shape] += bytes_of(object);
    }
    free(found.objects);

    const char *separator = "";
    printf("[");
    for (size_t index = 0; index < SHAPE_LIMIT; index++) {
        if (blocks[index]) {
            printf("%s{\"type\": \"%s\", \"line\": %d, \"blocks\": %zu, \"bytes\": %zu}", separator,
                   shape_type_name(&shapes[index]), shapes[index].line, blocks[index],
                   bytes[index]);
            separator = ", ";
        }
    }
    printf("]\n");
}
