/* A cursor over one stream, which gives each position once, a piece at a time. */
#pragma once

#include "read/tmk/pieces.h"

struct stream {
    const struct piece_entry *sealed; /* the next one; they end where the live ones begin */
    const struct piece_entry *sealed_end;
    const struct piece_entry *live;
    const struct piece_entry *live_end;
    uint64_t position; /* of the first word that has not been given */
    bool broken;       /* a piece that went on from `position` is unreadable */
    /* It stops before a gap if the next piece is newer than this: the missing one may yet come. */
    uint64_t gap_ticks;
};

struct stream_step {
    struct loaded_piece loaded;
    const struct piece *header; /* NULL if the step starts inside its piece, or has none */
    bool after_gap;
};

/* Takes the stream whose pieces start at number `*next` of the index, and moves that past them. */
struct stream stream_take(const struct chunk_index *index, size_t *next);

/* Goes on with the pieces of `later`, which was taken from a newer index. */
void stream_continue(struct stream *stream, struct stream later, uint64_t gap_ticks);

/* The piece with the lowest position that is still to come, or NULL. */
const struct piece *stream_first_piece(const struct stream *stream);

/* Returns false at the end. */
bool stream_step(struct stream *stream, struct piece_loader *loader, bool only_count_events,
                 struct stream_step *step);
