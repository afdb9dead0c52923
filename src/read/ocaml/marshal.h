/* The part of OCaml's Marshal format that Spacetime uses. Values nest as deep as they like and
   have cycles, so nothing here recurses, and every accessor accepts an item of any type. */
#pragma once

#include "read/input.h"

#define MARSHAL_SIZE_LIMIT (UINT64_C(2) << 30)

/* An integer, shifted left with the low bit set, or an object's number plus one, shifted left. */
typedef uint64_t marshal_item;

/* What a missing field gives, and also a block with no fields. */
#define MARSHAL_NOTHING ((marshal_item)0)

enum marshal_kind { MARSHAL_BLOCK, MARSHAL_STRING, MARSHAL_DOUBLE, MARSHAL_INT64 };

struct marshal_object {
    uint32_t start; /* in `fields` for a block, else in `bytes` */
    uint32_t size;
    uint8_t kind;
    uint8_t tag;  /* of a block; for a double, whether it is big endian */
    bool visited; /* for whoever walks the value */
};

/* Zero it first. One can serve for many values in turn. */
struct marshal {
    marshal_item root;
    uint8_t *bytes;
    struct marshal_object *objects;
    marshal_item *fields;
    size_t byte_count, object_count, field_count;
    size_t byte_room, object_room, field_room;
};

enum marshal_result { MARSHAL_FINE, MARSHAL_CUT, MARSHAL_DAMAGED, MARSHAL_TOO_LARGE };

/* Moves `offset` past the value if all is fine. */
enum marshal_result marshal_read(struct marshal *value, struct input *input, uint64_t *offset);
void marshal_clear(struct marshal *value);

/* A phrase for a result that is not fine. */
const char *marshal_trouble(enum marshal_result result);

static inline bool marshal_is_integer(marshal_item item) { return item & 1; }
static inline int64_t marshal_integer(marshal_item item) { return (int64_t)item >> 1; }

/* 0 for anything but an integer that is not negative. */
static inline uint64_t marshal_count(marshal_item item) {
    return marshal_is_integer(item) && marshal_integer(item) > 0 ? item >> 1 : 0;
}

/* NULL unless the item is of this kind. */
static inline struct marshal_object *marshal_object(const struct marshal *value, marshal_item item,
                                                    enum marshal_kind kind) {
    struct marshal_object *object = item && !(item & 1) ? &value->objects[(item >> 1) - 1] : NULL;
    return object && object->kind == kind ? object : NULL;
}

static inline uint32_t marshal_size(const struct marshal *value, marshal_item item) {
    const struct marshal_object *block = marshal_object(value, item, MARSHAL_BLOCK);
    return block ? block->size : 0;
}

static inline marshal_item marshal_field(const struct marshal *value, marshal_item item,
                                         uint32_t index) {
    const struct marshal_object *block = marshal_object(value, item, MARSHAL_BLOCK);
    return block && index < block->size ? value->fields[block->start + index] : MARSHAL_NOTHING;
}

/* -1 for anything but a block. */
static inline int marshal_tag(const struct marshal *value, marshal_item item) {
    const struct marshal_object *block = marshal_object(value, item, MARSHAL_BLOCK);
    return block ? block->tag : -1;
}

/* Whether the item is a block that has not been visited before. */
static inline bool marshal_visit(struct marshal *value, marshal_item item) {
    struct marshal_object *block = marshal_object(value, item, MARSHAL_BLOCK);
    if (!block || block->visited) {
        return false;
    }
    block->visited = true;
    return true;
}

/* These give NULL, NaN and 0 for an item of another kind. */
const char *marshal_string(const struct marshal *value, marshal_item item, size_t *length);
double marshal_double(const struct marshal *value, marshal_item item);
uint64_t marshal_int64(const struct marshal *value, marshal_item item);
