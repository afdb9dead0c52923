/* Finds the chunks of a file and checks their payloads, keeping account of the damage. */
#pragma once

#include "format/layout.h"
#include "read/input.h"

enum { CHUNK_START_SIZE = 64, CHUNK_WINDOW_SIZE = 4096 };

#define NO_DAMAGE UINT64_MAX

struct chunk {
    uint64_t offset; /* of its payload */
    uint64_t check;
    uint32_t size;
    uint32_t kind;
};

struct chunk_file {
    struct input *input;
    uint64_t first_damage;     /* an offset, or NO_DAMAGE */
    uint64_t first_unfinished; /* the same for chunks that end in zeros, as if cut by a kill */
    bool cut;                  /* the file ends inside a chunk */

    uint64_t next_offset;
    uint64_t window_offset;
    size_t window_size;
    uint8_t window[CHUNK_WINDOW_SIZE];
    uint8_t *payload;
    size_t payload_capacity;
};

void chunk_file_init(struct chunk_file *file, struct input *input);
void chunk_file_clear(struct chunk_file *file);

/* Finds the next chunk. `start` gets the first CHUNK_START_SIZE bytes of its payload, unchecked,
   and zeros for those that it lacks. */
bool chunk_file_next(struct chunk_file *file, struct chunk *chunk, void *start);

/* The payload of a sealed chunk, which lasts until the next call. NULL if it is damaged or shorter
   than `least_size`, which is then on account. */
const void *chunk_file_load(struct chunk_file *file, const struct chunk *chunk, size_t least_size);

void chunk_file_note_damage(struct chunk_file *file, const struct chunk *chunk);
