/* gzip, xz and zstd behind one interface. Streams that follow each other are read as one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DECOMPRESS_MEMORY_LIMIT = 256 << 20 };

/* A step moves each pointer past the bytes that it used. */
struct decompress_buffers {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
    bool last; /* no input follows `in` */
};

enum decompress_status {
    DECOMPRESS_MIDWAY,
    DECOMPRESS_WHOLE, /* a stream has just ended */
    DECOMPRESS_DAMAGED,
    DECOMPRESS_TOO_LARGE, /* it asks for more than DECOMPRESS_MEMORY_LIMIT */
};

/* NULL unless `head` is the start of compressed data. */
struct decompressor *decompressor_new(const uint8_t *head, size_t size);
void decompressor_free(struct decompressor *decompressor);
const char *decompressor_name(const struct decompressor *decompressor);
enum decompress_status decompressor_step(struct decompressor *decompressor,
                                         struct decompress_buffers *buffers);
