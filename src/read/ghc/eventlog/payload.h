/* Takes big-endian numbers and strings from the front of some bytes, and never passes their end. */
#pragma once

#include "model/record.h"

#include <endian.h>

struct payload {
    const uint8_t *next;
    size_t left;
    bool ran_out; /* something did not fit; it and all after it read as nothing */
};

static inline uint64_t big_endian(const uint8_t *bytes, size_t width) {
    uint64_t number = 0;
    memcpy(&number, bytes, width);
    return width ? be64toh(number) >> (64 - 8 * width) : 0;
}

static inline const uint8_t *payload_take(struct payload *payload, size_t size) {
    if (size > payload->left) {
        payload->left = 0;
        payload->ran_out = true;
        return NULL;
    }
    payload->left -= size;
    payload->next += size;
    return payload->next - size;
}

static inline uint64_t payload_number(struct payload *payload, size_t width) {
    const uint8_t *bytes = payload_take(payload, width);
    return bytes ? big_endian(bytes, width) : 0;
}

static inline struct text payload_rest(struct payload *payload) {
    const uint32_t length = (uint32_t)payload->left;
    return (struct text){(const char *)payload_take(payload, length), length, false};
}

/* The end of the payload serves as a NUL. */
static inline struct text payload_string(struct payload *payload) {
    const size_t length = strnlen((const char *)payload->next, payload->left);
    const uint8_t *bytes = payload_take(payload, length + (length < payload->left || !length));
    return (struct text){(const char *)bytes, (uint32_t)length, false};
}

/* The bytes that follow a capability set in the events about the heap, or FIGURE_UNKNOWN. */
static inline uint64_t heap_figure(const struct payload *payload) {
    return payload->left >= 12 ? big_endian(payload->next + 4, 8) : FIGURE_UNKNOWN;
}
