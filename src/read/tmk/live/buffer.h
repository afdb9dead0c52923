/* Copies new records out of a live buffer, which its program fills and reuses meanwhile. */
#pragma once

#include "read/tmk/index.h"

struct live_buffer {
    struct chunk chunk;
    struct piece header; /* as it was last seen */
    struct piece rest;   /* the words that have not been copied */
};

/* Adds a piece to `pieces` if there are new records. A buffer that is reused during the copy gives
   none: they are in a sealed chunk by then, unless flight mode has overwritten them. `last` says
   that nobody writes any more. */
void live_buffer_copy(struct live_buffer *buffer, struct chunk_file *file, bool last,
                      GArray *pieces);
