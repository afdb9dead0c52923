/* Buffers, and the pools of idle ones. Their memory stays reserved for good, so that an emit that
   overlaps tmk_stop, or tmk_flight_print at any time, can never fault. */
#pragma once

#include "record/state.h"

#define SMALL_BUFFER_BYTES (16u << 10)
#define LARGE_BUFFER_BYTES (128u << 10)

/* A buffer's memory, which is a live chunk if it is mapped from the file. */
struct buffer_pages {
    struct chunk_header header;
    struct piece piece;
    uint64_t words[];
};

enum buffer_state { BUFFER_IDLE, BUFFER_FILLING, BUFFER_QUEUED };

struct buffer {
    struct buffer *older; /* among all there are */
    struct buffer *next;  /* in its pool, ring or queue */
    struct buffer_pages *pages;
    size_t bytes; /* how much of its pages it uses; 0 in the pool of blank ones */
    enum buffer_state state;
    uint32_t generation;
    bool live;
    const struct slot *slot; /* that fills it */
    size_t count;            /* of its words, once it is queued */
    size_t sealed;           /* words that a flush has written */
    struct piece rest;       /* the words after those */
};

static inline size_t buffer_capacity(size_t bytes) {
    return (bytes - sizeof(struct buffer_pages)) / sizeof(uint64_t);
}

/* Needs no section. */
struct buffer *tmk_buffers_newest(void);
/* Needs no section: how many words of whole records it holds, knowing that `from` is a start. */
size_t tmk_buffer_published(const struct buffer *buffer, size_t from);

/* Returns NULL if memory has run out. */
struct buffer *tmk_buffer_take(size_t bytes, bool live);
/* Empties it, to hold the records that `piece` describes. */
void tmk_buffer_begin(struct buffer *buffer, struct piece piece);
/* Takes its records out of the file's live area. */
void tmk_buffer_void(struct buffer *buffer);

/* Both put it in a pool. Discarding leaves its live chunk as it is, for good. */
void tmk_buffer_recycle(struct buffer *buffer);
void tmk_buffer_discard(struct buffer *buffer);

/* Lets go of the file. Buffers that streams still point at are theirs to discard. */
void tmk_buffers_close(void);
void tmk_buffers_forked(void);
