/* Steps through the records of one ring, which may be in use. */
#pragma once

#include "read/ocaml/ring.h"

enum ring_fault { RING_SOUND, RING_CUT, RING_DAMAGED };

struct ring_cursor {
    const struct ring_file *file;
    uint32_t ring;
    uint64_t position;   /* of the next record */
    uint64_t tail;       /* where to stop, which the owner may move on */
    uint64_t lost_words; /* overwritten before they were read, which the owner may reset */
    enum ring_fault fault;

    uint64_t *buffer;
    size_t capacity;
    size_t used;
    size_t filled;
};

/* `capacity` is in words, and more than any record has. */
void ring_cursor_init(struct ring_cursor *cursor, const struct ring_file *file, uint32_t ring,
                      uint64_t tail, size_t capacity);
void ring_cursor_clear(struct ring_cursor *cursor);

/* The next record that is not padding, with at least the words that its type needs. It lasts until
   the next call. NULL at the tail, or from a fault on. */
const uint64_t *ring_cursor_next(struct ring_cursor *cursor);
