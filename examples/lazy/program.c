#include "program.h"

#include "fail.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct shape shapes[SHAPE_LIMIT];
static uint16_t shape_count;

const char *shape_type_name(const struct shape *shape) {
    return shape->kind == CONSTRUCTOR ? shape->name : shape->kind == THUNK ? "thunk" : "function";
}

/* tickmark is told each name here, once. The running program passes only numbers. */
static struct shape *shape_new(enum kind kind, const char *name, int arity, int line) {
    if (shape_count == SHAPE_LIMIT) {
        fail(line, "a program has at most %d constructors, functions and thunks", SHAPE_LIMIT);
    }
    struct shape *shape = &shapes[shape_count];
    *shape = (struct shape){kind, shape_count++, arity, line, .name = or_fail(strdup(name))};
    shape->type = tmk_object_type_named(shape_type_name(shape));
    if (kind != CONSTRUCTOR) {
        shape->place = tmk_place_in_source(name, source_path, line);
        shape->counters = tmk_code_register(shape->place);
    }
    return shape;
}

struct shape *shape_new_local(enum kind kind, const struct shape *within, int arity, int line) {
    char name[100];
    snprintf(name, sizeof name, "%s in %s", kind == THUNK ? "thunk" : "lambda", within->name);
    return shape_new(kind, name, arity, line);
}

struct shape *shape_new_global(enum kind kind, const char *name, int arity, int line) {
    if (shape_find(name)) {
        fail(line, "%s is defined twice", name);
    }
    struct shape *shape = shape_new(kind, name, arity, line);
    struct object *object = or_fail(malloc(sizeof *object));
    *object = (struct object){.kind = kind, .shape = shape->index};
    shape->constant = (value)object;
    return shape;
}

struct shape *shape_find(const char *name) {
    for (struct shape *shape = shapes; shape < shapes + shape_count; shape++) {
        if (strcmp(shape->name, name) == 0) {
            return shape;
        }
    }
    return NULL;
}
