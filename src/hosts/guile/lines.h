/* An image's table of source lines, in the one form of DWARF 2 that Guile's assembler writes. */
#pragma once

#include "../unwind/cursor.h"

struct line {
    uint32_t offset; /* of its first instruction */
    uint32_t number;
    const char *file; /* inside the image, or NULL */
};

struct lines {
    size_t count;
    struct line rows[]; /* by offset */
};

/* From malloc, or NULL. A table in any other form has no rows. */
struct lines *lines_read(struct cursor section);

/* The line at `offset`, among those of the procedure from `start` to `end`, or NULL. */
const struct line *lines_find(const struct lines *lines, size_t offset, size_t start, size_t end);
