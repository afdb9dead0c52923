/* What one pass over the chunks' headers tells. Few payloads are read for it. */
#pragma once

#include "format/tree.h"
#include "read/tmk/chunks.h"

struct piece_entry {
    struct chunk chunk;
    struct piece piece;
    uint64_t made_ticks; /* when it was sealed, or else begun */
    GBytes *copy;        /* its words, if they were taken from a buffer that is still in use */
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
    struct chunk live_status;   /* of size 0 if there is none */
    uint64_t next_pair_ns;

    GArray *pieces;      /* of struct piece_entry: by stream, the sealed first, then by position */
    GArray *clock_pairs; /* of struct clock_pair: a sample, in no order */
    GArray *totals;      /* of struct totals_entry: those undamaged */
    GArray *live_cells;  /* of struct chunk */
    GArray *tables;      /* of struct table_entry: by first word */
    GArray *symbols;     /* of struct chunk */
};

union chunk_start {
    uint8_t bytes[CHUNK_START_SIZE];
    struct records_chunk records;
    struct table_chunk table;
    struct {
        struct piece piece;
        uint64_t first_word;
    } live;
};

void chunk_index_init(struct chunk_index *index);
void chunk_index_clear(struct chunk_index *index);

/* Does the steps below for a whole file. */
void chunk_index_build(struct chunk_index *index, struct chunk_file *file);

void chunk_index_add(struct chunk_index *index, struct chunk_file *file, const struct chunk *chunk,
                     const union chunk_start *start);
void chunk_index_read_status(struct chunk_index *index, struct chunk_file *file);
void chunk_index_sort_pieces(struct chunk_index *index);
void chunk_index_sort_tables(struct chunk_index *index);

/* An empty array for `pieces`, which owns their copies. */
GArray *piece_entries_new(void);
void piece_entries_share(GArray *into, const struct piece_entry *first,
                         const struct piece_entry *end);
