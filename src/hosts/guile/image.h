/* Compiled Scheme: an ELF image that Guile has loaded whole, and never unloads. */
#pragma once

#include <stdatomic.h>
#include <tickmark.h>

struct image {
    const uint8_t *base;
    size_t code_bytes; /* of the first segment, which holds the bytecode */
    _Atomic(struct lines *) lines;
    struct image *older;
};

/* Finds the image whose writable segment starts at `data`. False if there is none. */
bool image_around(const void *data, struct image *image);

/* The procedure and line of the bytecode at `offset`, or 0 if the image does not say. */
tmk_place image_place(struct image *image, size_t offset);
