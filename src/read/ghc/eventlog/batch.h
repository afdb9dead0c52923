/* The records on their way out of the reader, with the memory that they point to. */
#pragma once

#include "model/record.h"
#include "read/ghc/eventlog/events.h"

enum {
    BATCH_RECORDS = 512,
    BATCH_SPARE = 4, /* as many records as a stream adds in one step */
    BATCH_TEXT_BYTES = 256 * 1024,
};

struct batch {
    struct record records[BATCH_RECORDS + BATCH_SPARE];
    union value values[(BATCH_RECORDS + BATCH_SPARE) * EVENT_FIELD_LIMIT];
    struct text texts[(BATCH_RECORDS + BATCH_SPARE) * EVENT_FIELD_LIMIT];
    size_t record_count;
    size_t value_count;
    size_t text_count;
    size_t text_bytes;
    GStringChunk *strings;
    GArray *rows; /* of the snapshot that ends the batch, or NULL */
    bool full;
    uint64_t time_ns; /* of the records being added; it never goes back */
};

/* Returns the record's values, to be filled in. */
static inline union value *batch_add(struct batch *batch, const struct record_type *type,
                                     enum role role, uint32_t thread) {
    union value *values = batch->values + batch->value_count;
    batch->value_count += type->field_count;
    batch->records[batch->record_count++] =
        (struct record){batch->time_ns, type, values, thread, role};
    batch->full |= batch->record_count >= BATCH_RECORDS;
    return values;
}

static inline const struct text *batch_copy(struct batch *batch, struct text text) {
    text.bytes = g_string_chunk_insert_len(batch->strings, text.bytes, text.length);
    batch->text_bytes += text.length;
    batch->full |= batch->text_bytes >= BATCH_TEXT_BYTES;
    batch->texts[batch->text_count] = text;
    return &batch->texts[batch->text_count++];
}

static inline void batch_empty(struct batch *batch) {
    batch->record_count = batch->value_count = batch->text_count = batch->text_bytes = 0;
    batch->full = false;
    g_clear_pointer(&batch->rows, g_array_unref);
    g_string_chunk_clear(batch->strings);
}
