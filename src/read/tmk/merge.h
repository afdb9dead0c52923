/* Merges the streams by time. A stream holds memory only from its first record to its last. */
#pragma once

#include "read/open.h"
#include "read/tmk/clock.h"
#include "read/tmk/decoder.h"
#include "read/tmk/stream.h"

struct merge_facts {
    uint64_t last_ticks; /* of the records so far */
    uint64_t gaps;
    bool too_wide; /* streams were left out, as too many were open at once */
};

struct merge *merge_new(const struct chunk_index *index, struct piece_loader *loader,
                        struct decoder *decoder, const struct clock *clock,
                        const struct read_options *options);
void merge_free(struct merge *merge);

/* Adds to the decoder's batch, and leaves it empty only at the end. What the batch points to lasts
   until the next call. */
void merge_fill(struct merge *merge);

const struct merge_facts *merge_facts(const struct merge *merge);
