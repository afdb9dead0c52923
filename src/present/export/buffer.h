/* Bytes on their way to a file. A writer asks for room once, and then writes through a pointer. */
#pragma once

#include <glib.h>
#include <string.h>

enum { BUFFER_FULL = 256 * 1024 }; /* when it is worth writing out */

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

/* As mempcpy, which a strict C11 compiler calls even for a few bytes. */
static inline char *buffer_copy(char *out, const void *bytes, size_t size) {
    return (char *)memcpy(out, bytes, size) + size;
}

static inline void buffer_commit(struct buffer *buffer, const char *end) {
    buffer->used = (size_t)(end - buffer->bytes);
}
