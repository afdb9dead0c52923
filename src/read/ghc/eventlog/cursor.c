#include "read/ghc/eventlog/cursor.h"

/* Small, since each capability has cursors of its own. */
enum { READ_STEP = 32 * 1024 };

void cursor_init(struct cursor *cursor, struct input *input, const struct shape *shapes,
                 const GArray *extents, unsigned topics) {
    *cursor = (struct cursor){.input = input,
                              .shapes = shapes,
                              .buffer = g_malloc(1),
                              .extents = extents,
                              .topics = topics};
    cursor_seek(cursor, 0, 0);
}

void cursor_clear(struct cursor *cursor) { g_free(cursor->buffer); }

void cursor_seek(struct cursor *cursor, uint64_t offset, uint64_t limit) {
    cursor->next = cursor->end = cursor->buffer;
    cursor->offset = offset;
    cursor->limit = MAX(offset, limit);
}

bool cursor_fill(struct cursor *cursor, size_t size) {
    const size_t kept = (size_t)(cursor->end - cursor->next);
    const size_t wanted = MIN(MAX(size, READ_STEP), kept + cursor->limit - cursor->offset);
    if (wanted < size) {
        return false;
    }
    memmove(cursor->buffer, cursor->next, kept);
    if (wanted > cursor->capacity) {
        cursor->buffer = g_realloc(cursor->buffer, wanted);
        cursor->capacity = wanted;
    }
    const size_t count =
        input_read(cursor->input, cursor->offset, cursor->buffer + kept, wanted - kept);
    cursor->offset += count;
    cursor->next = cursor->buffer;
    cursor->end = cursor->buffer + kept + count;
    return kept + count >= size;
}

bool cursor_next_extent(struct cursor *cursor) {
    cursor->failed |= cursor_position(cursor) != cursor->limit;
    while (cursor->next_extent < cursor->extents->len) {
        const struct extent *extent =
            &g_array_index(cursor->extents, struct extent, cursor->next_extent++);
        cursor->gap |= extent->after_gap;
        if (extent->topics & cursor->topics) {
            cursor_seek(cursor, extent->start, extent->end);
            return true;
        }
    }
    return false;
}
