/* Values, and the objects of the heap. */
#pragma once

#include <tickmark.h>

/* A number with its low bit set, or the address of an object. */
typedef uintptr_t value;

enum kind {
    CONSTRUCTOR,
    FUNCTION,    /* its fields are the variables that it captured */
    THUNK,       /* the same, for an expression that has not been evaluated */
    BLACK_HOLE,  /* a thunk that is being evaluated, and keeps nothing alive */
    INDIRECTION, /* a thunk that has been: its first field is its value */
    FAILED,      /* a thunk that raised its first field */
    FORWARDED,   /* during a collection: its first field is its copy */
};

/* One word of header, in which tickmark's site takes bits that were spare. */
struct object {
    unsigned kind : 3;
    unsigned marked : 1; /* during a census */
    unsigned site : TMK_SITE_BITS;
    uint16_t shape; /* an index into `shapes` */
    uint16_t count; /* of fields */
    value fields[];
};

static inline bool is_number(value any) { return any & 1; }
static inline value from_number(intptr_t number) { return (value)number << 1 | 1; }
static inline intptr_t as_number(value any) { return (intptr_t)any >> 1; }
static inline struct object *as_object(value any) { return (struct object *)any; }

/* An object without fields is padded, so that it can become an indirection or be forwarded. */
static inline size_t padding_for(size_t count) { return count == 0; }
static inline size_t words_for(size_t count) { return 1 + count + padding_for(count); }
static inline size_t bytes_of(const struct object *object) {
    return words_for(object->count) * sizeof(value);
}

static inline size_t live_fields(const struct object *object) {
    return object->kind <= THUNK ? object->count : object->kind != BLACK_HOLE;
}
