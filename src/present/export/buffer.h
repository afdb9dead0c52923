/* Bytes on their way to a file. A writer asks for room once, and then writes through a pointer. */
#pragma once

#include <glib.h>
#include <stddef.h>

enum { BUFFER_FULL = 128 * 1024 }; /* when it is worth writing out */

struct buffer {
    char *bytes;
    size_t used;
    size_t capacity;
};

static inline char *buffer_room(struct buffer *buffer, size_t size) {
    if (G_UNLIKELY(size > buffer->capacity - buffer->used)) {
        buffer->capacity = 2 * (buffer->used + size);
        buffer->bytes = g_realloc(buffer->bytes, buffer->capacity);
    }
    return buffer->bytes + buffer->used;
}

static inline void buffer_commit(struct buffer *buffer, const char *end) {
    buffer->used = (size_t)(end - buffer->bytes);
}
