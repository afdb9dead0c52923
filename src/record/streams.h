/* Streams, and how each gets its next buffer. */
#pragma once

#include "record/buffers.h"

struct stream {
    struct tmk_stream_ shared; /* with the inline code */
    uintptr_t end; /* of the buffer; 0 forces the library's own records into a section */
    struct buffer *buffer;
    struct stream *next; /* in its slot */
    uint64_t position;   /* of the buffer's first word */
    uint64_t thread;     /* that wrote to it last; 0 calls for a thread record */
    size_t ring_bytes;
    uint32_t number;
    uint32_t generation;
    enum lane lane;
};

/* Counts the zero word after the record too. */
static inline bool stream_has_room(const struct stream *stream, size_t words) {
    return (uintptr_t)stream->shared.cursor + (words + 1) * sizeof(uint64_t) <= LOAD(stream->end);
}

/* For the stream's writer. False if memory has run out. `definitions` is for stream 0. */
bool tmk_stream_make_room(struct stream *stream, size_t words, bool definitions);

/* Sends the stream's next record into a section. Any thread may do this. */
void tmk_stream_shut(struct stream *stream);
