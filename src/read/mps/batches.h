/* The MPS writes its records in batches, each kind's newest first, and ends each batch with a
   reading of its clock. This puts one batch at a time in time order. */
#pragma once

#include "read/input.h"
#include "read/mps/schema.h"

enum { MPS_SYNC_SIZE = 24, MPS_RECORD_LIMIT = 288, MPS_BATCH_LIMIT = 256 * 1024 };

enum mps_ending {
    MPS_GOES_ON,
    MPS_ENDS_WHOLE,
    MPS_ENDS_CUT,
    MPS_ENDS_DAMAGED,
    MPS_ENDS_TOO_LONG, /* in a batch past the limit */
};

enum mps_selection { MPS_SELECT_SURVEYED, MPS_SELECT_MEANINGFUL, MPS_SELECT_ALL };

struct mps_entry {
    uint64_t ticks;
    const uint8_t *record; /* of a known code, and large enough for its fields */
};

struct mps_batches {
    /* The current batch. */
    struct mps_entry *entries; /* those selected */
    size_t count;
    const uint8_t *sync; /* NULL if the batch lacks its end, and so may lack its oldest records */

    /* All batches so far. */
    uint64_t counts[MPS_CODE_LIMIT];
    uint64_t unknown;
    uint64_t undersized;
    uint64_t earliest_ticks;
    uint64_t latest_ticks;
    uint64_t offset;
    enum mps_ending ending;

    struct input *input;
    const struct mps_schema *schema;
    bool selected[MPS_CODE_LIMIT];
    uint8_t *buffer;
    size_t used;
    size_t held;
};

void mps_batches_init(struct mps_batches *batches, struct input *input,
                      const struct mps_schema *schema, enum mps_selection selection);
void mps_batches_clear(struct mps_batches *batches);

/* Returns false if the batch before was the last. */
bool mps_batches_next(struct mps_batches *batches);

static inline bool mps_size_is_possible(uint16_t size) {
    return size >= MPS_HEADER_SIZE && size <= MPS_RECORD_LIMIT && size % 8 == 0;
}

/* Version 1 pads its records to 16 bytes on 64-bit Windows. */
static inline bool mps_is_sync(const struct mps_version *version, const uint8_t *record) {
    return mps_code(record) == version->sync_code &&
           (mps_size(record) == MPS_SYNC_SIZE ||
            (version->major == 1 && mps_size(record) == 2 * MPS_HEADER_SIZE));
}
