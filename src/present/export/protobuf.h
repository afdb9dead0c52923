/* Writes protocol buffers into room that was made beforehand. Each function returns the end of what
   it wrote, and may scribble on the rest of FIELD_ROOM bytes. */
#pragma once

#include "present/export/buffer.h"

#include <stdint.h>

enum { FIELD_ROOM = 16 }; /* for a key, and a number or a length */

enum wire_type { WIRE_VARINT, WIRE_EIGHT_BYTES, WIRE_COUNTED };

static inline char *protobuf_eight_bytes(char *out, uint64_t bytes) {
    bytes = GUINT64_TO_LE(bytes);
    return buffer_copy(out, &bytes, sizeof bytes);
}

/* Spreads 56 bits over eight bytes at once, since a loop's end would be hard to predict. */
G_ALWAYS_INLINE static inline char *protobuf_varint(char *out, uint64_t value) {
    const uint64_t more = UINT64_C(0x8080808080808080);
    if (value < 0x80) {
        *out = (char)value;
        return out + 1;
    }
    if (value < 0x4000) {
        out[0] = (char)(value | 0x80);
        out[1] = (char)(value >> 7);
        return out + 2;
    }
    uint64_t spread = (value & 0xfffffff) | (value & UINT64_C(0xfffffff0000000)) << 4;
    spread = (spread & UINT64_C(0x00003fff00003fff)) | (spread & UINT64_C(0x0fffc0000fffc000)) << 2;
    spread = (spread & UINT64_C(0x007f007f007f007f)) | (spread & UINT64_C(0x3f803f803f803f80)) << 1;
    if (G_UNLIKELY(value >> 56)) {
        out = protobuf_eight_bytes(out, spread | more);
        out[0] = (char)(value >> 56);
        out[1] = 1;
        return out + 1 + (value >> 63);
    }
    /* Taken from the value, so that what comes next need not wait for the spreading. */
    const unsigned last = (63 - (unsigned)__builtin_clzll(value)) * 37 >> 8; /* divides by 7 */
    protobuf_eight_bytes(out, spread | more >> (64 - 8 * last));
    return out + last + 1;
}

G_ALWAYS_INLINE static inline char *protobuf_key(char *out, unsigned field, enum wire_type type) {
    return protobuf_varint(out, field << 3 | type);
}

G_ALWAYS_INLINE static inline char *protobuf_number(char *out, unsigned field, uint64_t value) {
    return protobuf_varint(protobuf_key(out, field, WIRE_VARINT), value);
}

static inline char *protobuf_real(char *out, unsigned field, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return protobuf_eight_bytes(protobuf_key(out, field, WIRE_EIGHT_BYTES), bits);
}

static inline char *protobuf_text(char *out, unsigned field, const char *bytes, size_t length) {
    return mempcpy(protobuf_varint(protobuf_key(out, field, WIRE_COUNTED), length), bytes, length);
}

/* Begins a message or a packed list, and returns where its contents start. */
G_ALWAYS_INLINE static inline char *protobuf_open(char *out, unsigned field) {
    return protobuf_key(out, field, WIRE_COUNTED) + 1;
}

/* One byte was left for the length, so longer contents move along. */
G_GNUC_UNUSED __attribute__((noinline)) static char *protobuf_close_long(char *contents,
                                                                         char *end) {
    const size_t length = (size_t)(end - contents);
    char digits[FIELD_ROOM];
    const size_t size = (size_t)(protobuf_varint(digits, length) - digits);
    memmove(contents - 1 + size, contents, length);
    memcpy(contents - 1, digits, size);
    return end + size - 1;
}

G_ALWAYS_INLINE static inline char *protobuf_close(char *contents, char *end) {
    if (G_UNLIKELY(end - contents >= 0x80)) {
        return protobuf_close_long(contents, end);
    }
    contents[-1] = (char)(end - contents);
    return end;
}
