#include "record/streams.h"

#include "record/clock.h"
#include "record/sealing.h"

/* A ring loses one buffer at a time, so it has several. */
#define RING_BUFFERS 8

static uint32_t numbers_given;

void tmk_stream_shut(struct stream *stream) {
    STORE(stream->shared.limit, 0);
    STORE(stream->end, 0);
}

static void open_limits(struct stream *stream) {
    const struct buffer *buffer = stream->buffer;
    const uintptr_t end = (uintptr_t)buffer->pages + buffer->bytes;
    STORE(stream->end, end);
    if (tmk_session.settings.cycles) {
        STORE(stream->shared.limit, end - FIXED_WORD_LIMIT * sizeof(uint64_t));
    }
}

/* Until now, an emit that overlapped the last trace's end could have been using its buffers. */
static void start_afresh(struct stream *stream, bool definitions) {
    for (struct buffer *buffer = stream->buffer, *next = NULL; buffer; buffer = next) {
        next = buffer->next == stream->buffer ? NULL : buffer->next;
        tmk_buffer_discard(buffer);
    }
    stream->buffer = NULL;
    stream->position = stream->ring_bytes = stream->thread = 0;
    stream->number = definitions ? DEFINITIONS_STREAM : ++numbers_given;
    stream->generation = tmk_session.generation;
}

static size_t bytes_for(size_t words, size_t preferred) {
    return words < buffer_capacity(preferred) ? preferred : LARGE_BUFFER_BYTES;
}

/* Most threads record little, so the first buffer is small. */
static struct buffer *next_to_seal(struct stream *stream, size_t words, size_t filled) {
    struct buffer *full = stream->buffer;
    const bool live = stream->number == DEFINITIONS_STREAM || !tmk_session.settings.private_buffers;
    struct buffer *buffer =
        tmk_buffer_take(bytes_for(words, full ? LARGE_BUFFER_BYTES : SMALL_BUFFER_BYTES), live);
    if (buffer) {
        buffer->next = buffer;
        if (full) {
            full->count = filled;
            tmk_sealing_queue(full);
        }
    }
    return buffer;
}

static size_t within_buffer_sizes(size_t bytes) {
    bytes -= bytes % SMALL_BUFFER_BYTES;
    bytes = bytes < SMALL_BUFFER_BYTES ? SMALL_BUFFER_BYTES : bytes;
    return bytes > LARGE_BUFFER_BYTES ? LARGE_BUFFER_BYTES : bytes;
}

/* The ring grows to its size, and from then on its oldest buffer is the next. One that is too
   small for the record makes way for a large one. */
static struct buffer *next_in_ring(struct stream *stream, size_t words) {
    const size_t whole = tmk_session.settings.flight_bytes;
    const size_t ring = stream->lane == LANE_EVENTS ? whole : whole / 4 + SMALL_BUFFER_BYTES;
    const size_t bytes = bytes_for(words, within_buffer_sizes(ring / RING_BUFFERS));
    struct buffer *newest = stream->buffer;
    struct buffer *oldest = newest ? newest->next : NULL;
    const bool grows = oldest == newest || stream->ring_bytes + bytes <= ring;
    const bool fits = oldest && words < buffer_capacity(oldest->bytes);
    struct buffer *added =
        grows || !fits ? tmk_buffer_take(bytes, !tmk_session.settings.private_buffers) : NULL;
    if (!added) {
        return fits ? oldest : NULL;
    }
    stream->ring_bytes += added->bytes;
    added->next = added;
    if (!oldest) {
        return added;
    }
    added->next = grows ? oldest : oldest->next;
    newest->next = added;
    if (!grows) {
        stream->ring_bytes -= oldest->bytes;
        tmk_buffer_recycle(oldest);
    }
    return added;
}

bool tmk_stream_make_room(struct stream *stream, size_t words, bool definitions) {
    if (stream->generation != tmk_session.generation) {
        start_afresh(stream, definitions);
    }
    size_t filled = 0;
    if (stream->buffer) {
        open_limits(stream);
        /* Keeping the inline code's margin spares it a second call for the next record. */
        if (stream_has_room(stream, words + FIXED_WORD_LIMIT)) {
            return true;
        }
        filled = (size_t)(stream->shared.cursor - stream->buffer->pages->words);
    }
    struct buffer *buffer = tmk_session.settings.flight && !definitions
                                ? next_in_ring(stream, words)
                                : next_to_seal(stream, words, filled);
    if (!buffer) {
        return false;
    }
    stream->position += filled;
    tmk_buffer_begin(buffer, (struct piece){.stream = stream->number,
                                            .lane = stream->lane,
                                            .position = stream->position,
                                            .ticks = clock_ticks(),
                                            .thread = tmk_self.identity});
    stream->buffer = buffer;
    stream->shared.cursor = buffer->pages->words;
    open_limits(stream);
    return true;
}
