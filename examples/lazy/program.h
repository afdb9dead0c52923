/* A compiled program: a table of shapes, with the instructions of those that can be entered. */
#pragma once

#include "object.h"

enum operation {
    OP_CONSTANT,    /* push `constant` */
    OP_LOCAL,       /* push slot `operand` of the frame */
    OP_FORCE_LOCAL, /* the same, and evaluate it */
    OP_ALLOCATE,    /* make the top `operand` values into an object of `shape` */
    OP_SLIDE,       /* drop `operand` values from under the top one */
    OP_CALL,        /* call `shape` with the top `operand` values */
    OP_TAIL_CALL,
    OP_APPLY, /* call the top value with the `operand` values under it */
    OP_TAIL_APPLY,
    OP_RETURN,       /* `operand` says whether the result has just been allocated */
    OP_JUMP,         /* skip `operand` instructions */
    OP_JUMP_IF_ZERO, /* pop a number, and jump if it is 0 */
    OP_MATCH,        /* replace the top value by its fields if it has `shape`, or else jump */
    OP_NO_MATCH,
    OP_CATCH,     /* until OP_END_CATCH, an exception is pushed and jumps */
    OP_END_CATCH, /* drop the handler, and jump over it */
    OP_RAISE,
    OP_SNAPSHOT, /* collect everything, and ask for a snapshot */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_EQUAL,
    OP_LESS,
    OP_HALT,
};

struct instruction {
    enum operation operation;
    int operand;
    union {
        value constant;
        const struct shape *shape;
    };
    int line;
    tmk_place place;       /* the line again, as a call point or allocation point */
    struct tmk_code owner; /* the counters of the code that this is part of */
};

/* What the objects of one constructor, function or delayed expression have in common. */
struct shape {
    enum kind kind;
    uint16_t index;
    int arity;
    int line;
    const char *name;
    struct instruction *code;
    value constant; /* a global's one object without fields, which is outside the heap */
    tmk_place place;
    struct tmk_code counters;
    tmk_object_type type;
};

enum { SHAPE_LIMIT = 4096, SLOT_LIMIT = 256 /* the values in one frame */ };

extern struct shape shapes[SHAPE_LIMIT];

/* A shape that is part of the global function `within`, and a global one. */
struct shape *shape_new_local(enum kind kind, const struct shape *within, int arity, int line);
struct shape *shape_new_global(enum kind kind, const char *name, int arity, int line);

/* The global of that name, or NULL. */
struct shape *shape_find(const char *name);

const char *shape_type_name(const struct shape *shape);
