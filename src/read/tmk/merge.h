/* Merges the streams by time. A stream holds memory only from its first record to its last. */
#pragma once

#include "read/open.h"
#include "read/tmk/clock.h"
#include "read/tmk/decoder.h"
#include "read/tmk/stream.h"

struct merge_facts {
    uint64_t last_ticks; /* of the records so far */
    uint64_t gaps;
    bool outrun;   /* flight mode overwrote records before a follower had them */
    bool too_wide; /* streams were left out, as too many were open at once */
};

/* How far the records of a file that is still being written can be trusted to be all there. */
struct merge_limits {
    uint64_t ticks;     /* later records are held back */
    uint64_t gap_ticks; /* as in a stream */
};

#define NO_MERGE_LIMITS ((struct merge_limits){UINT64_MAX, UINT64_MAX})

struct merge *merge_new(struct piece_loader *loader, struct decoder *decoder,
                        const struct clock *clock, const struct read_options *options);
void merge_free(struct merge *merge);

/* Starts on the index's pieces, or goes on with them from where each stream had got to. */
void merge_take(struct merge *merge, const struct chunk_index *index, struct merge_limits limits);

/* Lets go of the index's pieces, and returns a new array of those that it has not reached. */
GArray *merge_give_back(struct merge *merge);

/* Adds to the decoder's batch, and leaves it empty only at the end. What the batch points to lasts
   until the next call. */
void merge_fill(struct merge *merge);

const struct merge_facts *merge_facts(const struct merge *merge);
