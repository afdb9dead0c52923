/* Reads one piece, sealed or live, into words. Each record that it gives lies within those words,
   and has room for its ticks and its tail. */
#pragma once

#include "format/unpack.h"
#include "read/tmk/definitions.h"
#include "read/tmk/index.h"

struct piece_loader {
    struct chunk_file *file;
    const struct definitions *definitions; /* needed only to count events */
    uint64_t bytes_read;
    bool changed; /* a live buffer was reused before it could be read */

    struct unpacker unpacker;
    GArray *tallies;
    bool needs_events;
    bool impossible;
    uint64_t words[PIECE_WORD_LIMIT];
};

/* Its words last until the next load. */
struct loaded_piece {
    const uint64_t *words;
    size_t count;
    size_t span; /* the positions that it covers, which include those of counted events */
    bool whole;  /* if not, it is what came before some damage */
};

struct piece_loader *piece_loader_new(struct chunk_file *file);
void piece_loader_free(struct piece_loader *loader);

/* The end of the first record that reaches `goal`, or of the last good one before that. */
size_t piece_walk(const uint64_t *words, size_t count, uint64_t goal);

/* Leaves out the first `skipped` words. */
struct loaded_piece piece_load(struct piece_loader *loader, const struct piece_entry *entry,
                               uint64_t skipped);

/* For a sealed piece: where it can, counts events in their types and leaves them out. */
struct loaded_piece piece_load_counting(struct piece_loader *loader,
                                        const struct piece_entry *entry);
