#include "read/ocaml/marshal.h"

#include <math.h>

#define SMALL_MAGIC UINT32_C(0x8495A6BE)
#define BIG_MAGIC UINT32_C(0x8495A6BF)

enum { SMALL_HEADER_SIZE = 20, BIG_HEADER_SIZE = 32 };

enum code {
    CODE_INT8,
    CODE_INT16,
    CODE_INT32,
    CODE_INT64,
    CODE_SHARED8,
    CODE_SHARED16,
    CODE_SHARED32,
    CODE_BLOCK32 = 0x08,
    CODE_STRING8,
    CODE_STRING32,
    CODE_DOUBLE_BIG,
    CODE_DOUBLE_LITTLE,
    CODE_INFIX = 0x11,
    CODE_CUSTOM,
    CODE_BLOCK64,
    CODE_SHARED64,
    CODE_STRING64,
    CODE_CUSTOM_FIXED = 0x19,
    CODE_SMALL_STRING = 0x20,
    CODE_SMALL_INT = 0x40,
    CODE_SMALL_BLOCK = 0x80,
};

/* Fields that are still to be read. */
struct span {
    uint32_t next;
    uint32_t end;
};

struct decoder {
    struct marshal *value;
    size_t position;
    enum marshal_result result;
    struct span current;
    GArray *pending; /* of struct span */
};

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    while (size--) {
        number = number << 8 | *bytes++;
    }
    return number;
}

/* Returns the array, which stays as it was if memory is short. */
static void *reserve(struct decoder *decoder, void *array, size_t *room, size_t needed,
                     size_t element_size) {
    if (needed <= *room) {
        return array;
    }
    const size_t wanted = MAX(needed, *room + *room / 2);
    void *larger = g_try_realloc_n(array, wanted, element_size);
    if (!larger) {
        decoder->result = MARSHAL_TOO_LARGE;
        return array;
    }
    *room = wanted;
    return larger;
}

static marshal_item damaged(struct decoder *decoder) {
    decoder->result = MARSHAL_DAMAGED;
    return MARSHAL_NOTHING;
}

static bool skip(struct decoder *decoder, uint64_t size) {
    if (size > decoder->value->byte_count - decoder->position) {
        damaged(decoder);
        return false;
    }
    decoder->position += size;
    return true;
}

static uint64_t take(struct decoder *decoder, size_t size) {
    const uint8_t *bytes = decoder->value->bytes + decoder->position;
    return skip(decoder, size) ? big_endian(bytes, size) : 0;
}

static marshal_item take_integer(struct decoder *decoder, size_t size) {
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return ((take(decoder, size) ^ sign) - sign) << 1 | 1;
}

static marshal_item take_shared(struct decoder *decoder, size_t size) {
    const uint64_t distance = take(decoder, size);
    const size_t count = decoder->value->object_count;
    return distance && distance <= count ? (count - distance + 1) << 1 : damaged(decoder);
}

static marshal_item add_object(struct decoder *decoder, struct marshal_object object) {
    struct marshal *value = decoder->value;
    value->objects = reserve(decoder, value->objects, &value->object_room, value->object_count + 1,
                             sizeof object);
    if (decoder->result != MARSHAL_FINE) {
        return MARSHAL_NOTHING;
    }
    value->objects[value->object_count++] = object;
    return value->object_count << 1;
}

static marshal_item take_bytes(struct decoder *decoder, enum marshal_kind kind, uint64_t size,
                               bool big) {
    const struct marshal_object object = {
        .start = (uint32_t)decoder->position, .size = (uint32_t)size, .kind = kind, .tag = big};
    return skip(decoder, size) ? add_object(decoder, object) : MARSHAL_NOTHING;
}

static marshal_item take_int64(struct decoder *decoder) {
    const bool named = take(decoder, 3) == big_endian((const uint8_t *)"_j", 3);
    return named ? take_bytes(decoder, MARSHAL_INT64, sizeof(uint64_t), true) : damaged(decoder);
}

/* Every field takes a byte at least, which bounds what all blocks together can claim. */
static marshal_item begin_block(struct decoder *decoder, uint8_t tag, uint64_t size) {
    struct marshal *value = decoder->value;
    if (!size) {
        return MARSHAL_NOTHING;
    }
    if (size > value->byte_count - value->field_count) {
        return damaged(decoder);
    }
    const uint32_t start = (uint32_t)value->field_count;
    value->field_count += size;
    value->fields = reserve(decoder, value->fields, &value->field_room, value->field_count,
                            sizeof *value->fields);
    if (decoder->current.next < decoder->current.end) {
        g_array_append_val(decoder->pending, decoder->current);
    }
    decoder->current = (struct span){start, (uint32_t)value->field_count};
    return add_object(
        decoder, (struct marshal_object){
                     .start = start, .size = (uint32_t)size, .kind = MARSHAL_BLOCK, .tag = tag});
}

static marshal_item take_block(struct decoder *decoder, size_t header_size) {
    const uint64_t header = take(decoder, header_size);
    return begin_block(decoder, (uint8_t)header, header >> 10);
}

static marshal_item take_coded(struct decoder *decoder, unsigned code) {
    switch (code) {
    case CODE_INT8:
    case CODE_INT16:
    case CODE_INT32:
    case CODE_INT64:
        return take_integer(decoder, (size_t)1 << code);
    case CODE_SHARED8:
    case CODE_SHARED16:
    case CODE_SHARED32:
        return take_shared(decoder, (size_t)1 << (code - CODE_SHARED8));
    case CODE_SHARED64:
        return take_shared(decoder, 8);
    case CODE_BLOCK32:
        return take_block(decoder, 4);
    case CODE_BLOCK64:
        return take_block(decoder, 8);
    case CODE_STRING8:
        return take_bytes(decoder, MARSHAL_STRING, take(decoder, 1), false);
    case CODE_STRING32:
        return take_bytes(decoder, MARSHAL_STRING, take(decoder, 4), false);
    case CODE_STRING64:
        return take_bytes(decoder, MARSHAL_STRING, take(decoder, 8), false);
    case CODE_DOUBLE_BIG:
    case CODE_DOUBLE_LITTLE:
        return take_bytes(decoder, MARSHAL_DOUBLE, sizeof(double), code == CODE_DOUBLE_BIG);
    case CODE_CUSTOM:
    case CODE_CUSTOM_FIXED:
        return take_int64(decoder);
    default:
        return damaged(decoder);
    }
}

static marshal_item take_plain_item(struct decoder *decoder, unsigned code) {
    if (code >= CODE_SMALL_BLOCK) {
        return begin_block(decoder, code & 15, code >> 4 & 7);
    }
    if (code >= CODE_SMALL_INT) {
        return (code - CODE_SMALL_INT) << 1 | 1;
    }
    return code >= CODE_SMALL_STRING
               ? take_bytes(decoder, MARSHAL_STRING, code - CODE_SMALL_STRING, false)
               : take_coded(decoder, code);
}

/* The target of a pointer into a block is decoded, since it may be met again, but the pointer
   itself leads nowhere. */
static marshal_item take_item(struct decoder *decoder) {
    const unsigned code = (unsigned)take(decoder, 1);
    if (code != CODE_INFIX) {
        return take_plain_item(decoder, code);
    }
    take(decoder, 4);
    take_plain_item(decoder, (unsigned)take(decoder, 1));
    return MARSHAL_NOTHING;
}

static void decode(struct decoder *decoder) {
    struct marshal *value = decoder->value;
    g_autoptr(GArray) pending = decoder->pending = g_array_new(false, false, sizeof(struct span));
    value->root = take_item(decoder);
    while (decoder->result == MARSHAL_FINE) {
        if (decoder->current.next == decoder->current.end) {
            if (!pending->len) {
                break;
            }
            decoder->current = g_array_index(pending, struct span, pending->len - 1);
            g_array_set_size(pending, pending->len - 1);
        }
        const uint32_t field = decoder->current.next++;
        const marshal_item item = take_item(decoder);
        value->fields[field] = item;
    }
}

enum marshal_result marshal_read(struct marshal *value, struct input *input, uint64_t *offset) {
    uint8_t header[BIG_HEADER_SIZE] = {0};
    const size_t got = input_read(input, *offset, header, sizeof header);
    const uint64_t magic = big_endian(header, 4);
    const size_t header_size = magic == BIG_MAGIC ? BIG_HEADER_SIZE : SMALL_HEADER_SIZE;
    const uint64_t size =
        magic == BIG_MAGIC ? big_endian(header + 8, 8) : big_endian(header + 4, 4);
    value->root = MARSHAL_NOTHING;
    if (got < header_size) {
        return MARSHAL_CUT;
    }
    if ((magic != SMALL_MAGIC && magic != BIG_MAGIC) || !size) {
        return MARSHAL_DAMAGED;
    }
    if (size > MARSHAL_SIZE_LIMIT) {
        return MARSHAL_TOO_LARGE;
    }
    if (size > input->size - *offset - header_size) {
        return MARSHAL_CUT;
    }
    struct decoder decoder = {.value = value};
    value->bytes = reserve(&decoder, value->bytes, &value->byte_room, size, 1);
    if (decoder.result != MARSHAL_FINE) {
        return decoder.result;
    }
    value->byte_count = input_read(input, *offset + header_size, value->bytes, size);
    value->object_count = value->field_count = 0;
    if (value->byte_count < size) {
        return MARSHAL_CUT;
    }
    decode(&decoder);
    if (decoder.result == MARSHAL_FINE) {
        *offset += header_size + size;
    } else {
        value->root = MARSHAL_NOTHING;
    }
    return decoder.result;
}

void marshal_clear(struct marshal *value) {
    g_free(value->bytes);
    g_free(value->objects);
    g_free(value->fields);
    *value = (struct marshal){0};
}

const char *marshal_trouble(enum marshal_result result) {
    if (result == MARSHAL_TOO_LARGE) {
        return "a value is over the limit of 2 GiB, or too large for this machine's memory";
    }
    return result == MARSHAL_CUT ? "the file ends early" : "the file is damaged";
}

const char *marshal_string(const struct marshal *value, marshal_item item, size_t *length) {
    const struct marshal_object *object = marshal_object(value, item, MARSHAL_STRING);
    *length = object ? object->size : 0;
    return object ? (const char *)value->bytes + object->start : NULL;
}

double marshal_double(const struct marshal *value, marshal_item item) {
    const struct marshal_object *object = marshal_object(value, item, MARSHAL_DOUBLE);
    double real = NAN;
    if (object) {
        uint64_t bits = big_endian(value->bytes + object->start, sizeof bits);
        bits = object->tag ? bits : __builtin_bswap64(bits);
        memcpy(&real, &bits, sizeof real);
    }
    return real;
}

uint64_t marshal_int64(const struct marshal *value, marshal_item item) {
    const struct marshal_object *object = marshal_object(value, item, MARSHAL_INT64);
    return object ? big_endian(value->bytes + object->start, sizeof(uint64_t)) : 0;
}
