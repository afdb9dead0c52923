/* What one pass over the chunks' headers tells. Few payloads are read for it. */
#pragma once

#include "format/tree.h"
#include "read/tmk/chunks.h"

struct piece_entry {
    struct chunk chunk;
    struct piece piece;
};

struct totals_entry {
    struct chunk chunk;
    struct clock_pair clock;
};

struct table_entry {
    struct chunk chunk;
    struct table_chunk header; /* not yet checked */
};

struct chunk_index {
    bool has_process;
    struct process_chunk process;
    char *program;

    bool closed;
    struct clock_pair end;
    bool status_is_current;     /* it comes from the end chunk or from a live one */
    struct status_chunk status; /* its clocks are not used */
    uint64_t sealed_pieces;     /* that were found */

    GArray *pieces;      /* of struct piece_entry: by stream, the sealed first, then by position */
    GArray *clock_pairs; /* of struct clock_pair: a sample, in no order */
    GArray *totals;      /* of struct totals_entry: those undamaged */
    GArray *live_cells;  /* of struct chunk */
    GArray *tables;      /* of struct table_entry: by first word */
    GArray *symbols;     /* of struct chunk */
};

void chunk_index_build(struct chunk_index *index, struct chunk_file *file);
void chunk_index_clear(struct chunk_index *index);
