#include "record/buffers.h"

#include "format/checksum.h"
#include "format/pack.h"
#include "record/arena.h"
#include "record/output.h"
#include "record/section.h"

_Static_assert(LARGE_BUFFER_BYTES <= PIECE_WORD_LIMIT * sizeof(uint64_t), "a buffer is one piece");

static struct pools {
    struct buffer *newest;
    struct buffer *blank;
    struct buffer *small;
    struct buffer *large;
} pools;

struct buffer *tmk_buffers_newest(void) {
    return LOAD(pools.newest);
}

size_t tmk_buffer_published(const struct buffer *buffer, size_t from) {
    const size_t capacity = buffer_capacity(LARGE_BUFFER_BYTES);
    while (from < capacity) {
        const size_t length = header_words(LOAD(buffer->pages->words[from]));
        if (!length || length > capacity - from) {
            break;
        }
        from += length;
    }
    return from;
}

static struct buffer *pop(struct buffer **pool) {
    struct buffer *buffer = *pool;
    if (buffer) {
        *pool = buffer->next;
    }
    return buffer;
}

static void push(struct buffer **pool, struct buffer *buffer) {
    buffer->state = BUFFER_IDLE;
    buffer->slot = NULL;
    buffer->next = *pool;
    *pool = buffer;
}

static struct buffer **pool_for(size_t bytes) {
    return bytes < LARGE_BUFFER_BYTES ? &pools.small : &pools.large;
}

static struct buffer *make_blank(void) {
    const size_t reserved = LARGE_BUFFER_BYTES + PACK_OVERRUN_WORDS * sizeof(uint64_t);
    struct buffer_pages *pages = tmk_os_reserve(reserved);
    struct buffer *buffer = pages ? tmk_allocate(sizeof *buffer) : NULL;
    if (buffer) {
        *buffer = (struct buffer){.older = pools.newest, .pages = pages};
        STORE(pools.newest, buffer);
    } else if (pages) {
        tmk_os_release(pages, reserved);
    }
    return buffer;
}

struct buffer *tmk_buffer_take(size_t bytes, bool live) {
    bytes = tmk_os_whole_pages(bytes);
    struct buffer **pool = pool_for(bytes);
    /* With private buffers, only definitions are live, and the pools have none that would do. */
    if (*pool && (*pool)->bytes == bytes && !(live && tmk_session.settings.private_buffers)) {
        return pop(pool);
    }
    struct buffer *buffer = pools.blank ? pop(&pools.blank) : make_blank();
    if (buffer) {
        buffer->bytes = bytes;
        buffer->generation = tmk_session.generation;
        buffer->pages->header =
            tmk_chunk_header(CHUNK_LIVE_BUFFER, NULL, bytes - sizeof(struct chunk_header));
        buffer->live = live && tmk_output_make_live(buffer->pages, bytes, NULL, 0);
    }
    return buffer;
}

void tmk_buffer_void(struct buffer *buffer) { STORE(buffer->pages->piece.check, 0); }

/* The order of the stores keeps old records from passing for new ones, wherever it stops. */
void tmk_buffer_begin(struct buffer *buffer, struct piece piece) {
    struct piece *shown = &buffer->pages->piece;
    tmk_buffer_void(buffer);
    STORE(buffer->pages->words[0], 0);
    STORE(shown->stream, piece.stream);
    STORE(shown->lane, piece.lane);
    STORE(shown->position, piece.position);
    STORE(shown->ticks, piece.ticks);
    STORE(shown->thread, piece.thread);
    STORE(shown->check, piece_check(&piece));
    buffer->state = BUFFER_FILLING;
    buffer->slot = tmk_self.slot;
    buffer->sealed = 0;
    buffer->rest = piece;
}

void tmk_buffer_recycle(struct buffer *buffer) {
    tmk_buffer_void(buffer);
    push(pool_for(buffer->bytes), buffer);
}

void tmk_buffer_discard(struct buffer *buffer) {
    buffer->state = BUFFER_IDLE;
    if (tmk_os_blank(buffer->pages, buffer->bytes)) {
        buffer->bytes = 0;
        push(&pools.blank, buffer);
    }
}

void tmk_buffers_close(void) {
    pools.small = pools.large = NULL;
    for (struct buffer *buffer = pools.newest; buffer; buffer = buffer->older) {
        if (buffer->state == BUFFER_FILLING) {
            tmk_os_blank(buffer->pages, buffer->bytes);
        } else if (buffer->bytes) {
            tmk_buffer_discard(buffer);
        }
    }
}

/* Only the thread that forked can be in the middle of an emit. Unmapping the other buffers would
   slow down every fork that an exec follows. */
void tmk_buffers_forked(void) {
    for (struct buffer *buffer = pools.newest; buffer && tmk_self.slot; buffer = buffer->older) {
        if (buffer->slot == tmk_self.slot) {
            tmk_os_blank(buffer->pages, buffer->bytes);
        }
    }
    pools = (struct pools){0};
}
