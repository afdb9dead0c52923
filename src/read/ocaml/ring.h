/* The file of OCaml 5's runtime events: a ring of 64-bit words for each domain. The writer moves a
   ring's head before it overwrites and its tail after it has written, and waits for nobody. */
#pragma once

#include "read/input.h"

enum {
    RING_LIMIT = 4096, /* as many domains as OCaml allows */
    RING_WORDS_LIMIT_LOG = 40,
    RING_HEADER_SIZE = 80,
    RING_RECORD_WORDS_LIMIT = 1023,
    RING_NAME_COUNT = 8192,
    RING_NAME_SIZE = 128,
};

struct ring_layout {
    uint64_t version;
    uint64_t ring_count;
    uint64_t header_size;
    uint64_t ring_size;
    uint64_t ring_words;
    uint64_t headers_offset;
    uint64_t data_offset;
    uint64_t names_offset; /* or 0 */
};

static inline uint64_t ring_layout_file_size(const struct ring_layout *layout) {
    const uint64_t names_size = layout->names_offset ? RING_NAME_COUNT * RING_NAME_SIZE : 0;
    return layout->data_offset + layout->ring_count * layout->ring_size + names_size;
}

/* In words since the ring began. */
struct ring_ends {
    uint64_t head;
    uint64_t tail;
};

/* A record's type, with the bit that marks the program's own. */
enum ring_type {
    RING_PADDING,
    RING_LIFECYCLE,
    RING_BEGIN,
    RING_END,
    RING_COUNTER,
    RING_ALLOC,
    RING_GAP = 15, /* tickmark's own, with the number of words lost, or 0 if that is unknown */
    RING_USER_UNIT,
    RING_USER_INT,
    RING_USER_BEGIN,
    RING_USER_END,
    RING_USER_CUSTOM,
    RING_TYPE_COUNT = 32,
};

static inline unsigned ring_length_of(uint64_t header) { return (unsigned)(header >> 54); }
static inline enum ring_type ring_type_of(uint64_t header) { return header >> 49 & 31; }
static inline unsigned ring_id_of(uint64_t header) { return header >> 36 & 8191; }

static inline uint64_t ring_header_of(enum ring_type type, uint64_t length) {
    return length << 54 | (uint64_t)type << 49;
}

struct ring_file {
    struct input *input;
    struct ring_layout layout;
    bool swapped;
};

bool ring_file_recognises(const void *head, size_t size);
bool ring_file_init(struct ring_file *file, struct input *input, GError **error);

/* Returns false if the file ends before the ring's header. */
bool ring_file_ends(const struct ring_file *file, uint32_t ring, struct ring_ends *ends);

/* Copies words from a position on, in this machine's byte order, and returns how many: fewer than
   asked at the end of the ring or of the file. They are sound only if the head is not past that
   position afterwards. */
size_t ring_file_words(const struct ring_file *file, uint32_t ring, uint64_t position,
                       uint64_t *words, size_t count);
