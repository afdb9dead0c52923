/* Packs a buffer's records for a chunk. */
#pragma once

#include "format/packed.h"

/* At worst every record has a column to itself. */
#define PACKED_BYTE_LIMIT (PIECE_WORD_LIMIT * (sizeof(struct column_header) + 4) + 128)

/* Packing may read this many words past the last record. */
#define PACK_OVERRUN_WORDS (FIXED_WORD_LIMIT + SLICE_WORDS)

/* Packs `lanes` words from `words + offset`, for each offset, and returns the end of the output.
   It may write 32 bytes past that. */
typedef uint8_t *slice_packer(uint8_t *out, const uint64_t *words, const uint16_t *offsets,
                              size_t count, size_t lanes);

slice_packer tmk_pack_slice_portably;

/* The quickest one on this processor. All write the same bytes. */
slice_packer *tmk_best_slice_packer(void);

/* Working memory, which must start as zeros. */
struct packer {
    uint16_t column_by_type[RECORD_NUMBER_LIMIT * 4]; /* counted from 1 */
    uint16_t order[PIECE_WORD_LIMIT + 64];
    uint16_t offsets[PIECE_WORD_LIMIT];
    uint16_t ranks[PIECE_WORD_LIMIT]; /* of each record in its column */
    uint16_t offsets_by_column[PIECE_WORD_LIMIT];
    uint16_t column_starts[PIECE_WORD_LIMIT];
    bool one_type_prevails; /* in the piece before; it changes the speed, and not the bytes */
};

/* Returns the size of what it put in `out`, a multiple of 8. `out` is aligned to 8 bytes. */
size_t tmk_pack(struct packer *packer, slice_packer *pack_slice, const uint64_t *words,
                size_t count, uint8_t *out);
