/* Checksums, which find damage. They are no defence against forgery. */
#pragma once

#include "format/layout.h"

uint64_t tmk_checksum(const void *bytes, size_t size);

/* `payload` is not read if the kind is a live one. */
struct chunk_header tmk_chunk_header(enum chunk_kind kind, const void *payload, size_t size);
bool tmk_chunk_header_is_valid(const struct chunk_header *header);

static inline uint64_t piece_check(const struct piece *piece) {
    return tmk_checksum(piece, offsetof(struct piece, check));
}
