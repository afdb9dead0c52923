/* Finds the chunks that have appeared in a file. Threads reserve their place before they write, so
   a chunk can appear in any hole, and a header can be seen before its payload. */
#pragma once

#include "read/tmk/index.h"

struct scan {
    GArray *holes;   /* of struct hole, in order; the last has no end */
    GArray *buffers; /* of struct live_buffer */
};

void scan_init(struct scan *scan);
void scan_clear(struct scan *scan);

/* Adds each whole chunk once: a live buffer to `buffers`, and any other to the index. Only the
   `last` scan, when nobody writes any more, takes what is no whole chunk for damage. */
void scan_file(struct scan *scan, struct chunk_index *index, struct chunk_file *file, bool last);
