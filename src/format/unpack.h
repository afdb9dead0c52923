/* Turns packed records back into a buffer's words. The input is not trusted. */
#pragma once

#include "format/packed.h"

/* Unpacking may read this many bytes past its input. */
#define UNPACK_OVERRUN_BYTES 8

struct unpacked_column {
    const uint64_t *next; /* NULL if the column is left out */
    const uint64_t *end;
    const uint8_t *tail;
    const uint8_t *tail_end;
};

struct unpacker {
    /* If set, is asked about each column, and may count its records in place of having them. */
    bool (*wants)(void *context, uint32_t header, uint32_t records);
    void *context;

    uint64_t rows[PIECE_WORD_LIMIT];
    struct unpacked_column columns[PIECE_WORD_LIMIT];
};

/* `packed` is aligned to 8 bytes, and `out` has room for the words that its header states. Returns
   how many it put there, or -1 if the input is malformed. */
ptrdiff_t tmk_unpack(struct unpacker *unpacker, const uint8_t *packed, size_t size, uint64_t *out);
