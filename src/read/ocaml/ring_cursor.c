#include "read/ocaml/ring_cursor.h"

#include "read/ocaml/types.h"

static const uint8_t payload_words[RING_TYPE_COUNT] = {
    [RING_COUNTER] = 1,     [RING_ALLOC] = OCAML_BUCKET_COUNT, [RING_GAP] = 1, [RING_USER_INT] = 1,
    [RING_USER_CUSTOM] = 1,
};

void ring_cursor_init(struct ring_cursor *cursor, const struct ring_file *file, uint32_t ring,
                      uint64_t tail, size_t capacity) {
    *cursor = (struct ring_cursor){.file = file,
                                   .ring = ring,
                                   .tail = tail,
                                   .buffer = g_new(uint64_t, capacity),
                                   .capacity = capacity};
}

void ring_cursor_clear(struct ring_cursor *cursor) { g_clear_pointer(&cursor->buffer, g_free); }

static bool holds_record(const struct ring_cursor *cursor) {
    return cursor->used < cursor->filled &&
           ring_length_of(cursor->buffer[cursor->used]) <= cursor->filled - cursor->used;
}

/* Either brings a whole record, moves on to the head, or finds a fault. */
static void refill(struct ring_cursor *cursor) {
    const struct ring_file *file = cursor->file;
    const uint64_t words = file->layout.ring_words;
    const size_t wanted = MIN(MIN(cursor->capacity, cursor->tail - cursor->position),
                              words - (cursor->position & (words - 1)));
    cursor->used = 0;
    cursor->filled = ring_file_words(file, cursor->ring, cursor->position, cursor->buffer, wanted);
    struct ring_ends ends;
    if (!ring_file_ends(file, cursor->ring, &ends)) {
        cursor->fault = RING_CUT;
    } else if (ends.head > cursor->position) {
        const uint64_t position = MIN(ends.head, cursor->tail);
        cursor->lost_words += position - cursor->position;
        cursor->position = position;
        cursor->filled = 0;
    } else if (cursor->tail - cursor->position > words) {
        cursor->fault = RING_DAMAGED;
    } else if (!holds_record(cursor)) {
        cursor->fault = cursor->filled < wanted ? RING_CUT : RING_DAMAGED;
    }
}

const uint64_t *ring_cursor_next(struct ring_cursor *cursor) {
    while (cursor->fault == RING_SOUND && cursor->position < cursor->tail) {
        if (!holds_record(cursor)) {
            refill(cursor);
            continue;
        }
        const uint64_t *record = cursor->buffer + cursor->used;
        const enum ring_type type = ring_type_of(*record);
        const unsigned length = ring_length_of(*record);
        if (length < (type == RING_PADDING ? 1U : 2U + payload_words[type])) {
            cursor->fault = RING_DAMAGED;
            break;
        }
        cursor->used += length;
        cursor->position += length;
        if (type != RING_PADDING) {
            return record;
        }
    }
    return NULL;
}
