/* Turns records' words into a batch of the model's records. */
#pragma once

#include "read/tmk/definitions.h"
#include "read/tmk/fields.h"
#include "read/tmk/rows.h"

enum { BATCH_SIZE = 512 };

/* Stream 0 has none. Its records name their own. */
#define NO_THREAD UINT32_MAX

struct decoder {
    struct trace *trace;
    const struct definitions *definitions;
    struct rows *rows;
    bool only_count_events;
    GHashTable *threads;      /* from the thread word to its index, counted from 1 */
    uint64_t undefined;       /* records left out, as they have no type or disagree with it */
    uint64_t missing_strings; /* uses of a string that is not defined */

    size_t count;
    struct record records[BATCH_SIZE];
    size_t values_used; /* and as many texts */
    union value values[BATCH_SIZE * FIELD_LIMIT];
    struct text texts[BATCH_SIZE * FIELD_LIMIT];
};

struct decoder *decoder_new(const struct definitions *definitions, struct rows *rows,
                            bool only_count_events);
void decoder_free(struct decoder *decoder);

static inline void decoder_empty(struct decoder *decoder) {
    decoder->count = decoder->values_used = 0;
    rows_release(decoder->rows);
}

/* The index of a thread in the trace, which gains it if it is new. */
uint32_t decoder_thread(struct decoder *decoder, uint64_t thread_word);

/* Each of these adds at most one record to the batch, which must have room. */

void decoder_add_gap(struct decoder *decoder, uint64_t time_ns, uint32_t thread);

/* The batch may point into `words`. A thread record changes `thread`. */
void decoder_add(struct decoder *decoder, const uint64_t *words, uint64_t time_ns,
                 uint32_t *thread);

/* Is this an event that decoder_add would only count, and pass on with its words as its values? */
static inline bool is_plain_event(const struct meaning *meaning, uint64_t header) {
    return header == meaning->header && meaning->treatment == TREAT_AS_NUMBERS &&
           meaning->role == ROLE_EVENT;
}
