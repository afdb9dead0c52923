/* Records on their way out of a reader. */
#pragma once

#include "model/trace.h"

/* One record of a file becomes at most BATCH_SLACK of the model's, and twice as many values. */
enum { BATCH_SIZE = 2048, BATCH_SLACK = 32 };

struct batch {
    struct record records[BATCH_SIZE + BATCH_SLACK];
    union value values[2 * (BATCH_SIZE + BATCH_SLACK)];
    size_t count;
    size_t values_used;
    uint64_t bytes_read; /* for showing progress */
};

static inline void batch_empty(struct batch *batch) { batch->count = batch->values_used = 0; }

static inline bool batch_is_full(const struct batch *batch) {
    return batch->count >= BATCH_SIZE || batch->values_used >= (size_t)2 * BATCH_SIZE;
}

/* Returns the record's values, for the caller to fill. */
static inline union value *batch_add(struct batch *batch, enum role role,
                                     const struct record_type *type, uint64_t time_ns,
                                     uint32_t thread) {
    union value *values = batch->values + batch->values_used;
    batch->values_used += type->field_count;
    batch->records[batch->count++] = (struct record){time_ns, type, values, thread, role};
    return values;
}
