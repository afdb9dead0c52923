/* Reads the numbers of DWARF. Past its end a cursor gives 0, and stays failed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

/* Splits off the next `size` bytes. */
static inline struct cursor cursor_take(struct cursor *in, uint64_t size) {
    in->failed = in->failed || size > (uint64_t)(in->end - in->next);
    const uint8_t *start = in->next;
    in->next = in->failed ? in->end : start + size;
    return (struct cursor){in->failed ? in->end : start, in->next, in->failed};
}

static inline bool cursor_has_more(const struct cursor *in) {
    return !in->failed && in->next < in->end;
}

/* Little-endian, of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *in, unsigned size) {
    const struct cursor bytes = cursor_take(in, size);
    uint64_t value = 0;
    if (!bytes.failed)
        memcpy(&value, bytes.next, size);
    return value;
}

static inline int64_t sign_extended(uint64_t value, unsigned bits) {
    return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

static inline int64_t cursor_signed(struct cursor *in, unsigned size) {
    return sign_extended(cursor_unsigned(in, size), 8 * size);
}

static inline uint64_t cursor_varint_with_width(struct cursor *in, unsigned *bits) {
    uint64_t value = 0;
    uint64_t byte = 0x80;
    for (*bits = 0; byte & 0x80 && *bits < 64; *bits += 7) {
        byte = cursor_unsigned(in, 1);
        value |= (byte & 0x7f) << *bits;
    }
    return value;
}

static inline uint64_t cursor_varint(struct cursor *in) {
    unsigned bits;
    return cursor_varint_with_width(in, &bits);
}

static inline int64_t cursor_signed_varint(struct cursor *in) {
    unsigned bits;
    const uint64_t value = cursor_varint_with_width(in, &bits);
    return sign_extended(value, bits);
}
