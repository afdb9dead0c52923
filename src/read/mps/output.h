/* The records that one call of the reader hands over. */
#pragma once

#include "read/mps/schema.h"

/* One event gives rise to no more records than the margin. */
enum { MPS_OUTPUT_SIZE = 256, MPS_OUTPUT_MARGIN = 8 };

struct mps_output {
    struct trace *trace;
    uint64_t time_ns; /* of the records that are being added */
    size_t count;
    struct record records[MPS_OUTPUT_SIZE];
    union value values[MPS_OUTPUT_SIZE][MPS_FIELD_LIMIT];
    struct text texts[MPS_OUTPUT_SIZE];
};

static inline bool mps_output_has_room(const struct mps_output *output) {
    return output->count + MPS_OUTPUT_MARGIN <= MPS_OUTPUT_SIZE;
}

/* Returns the values to fill in. */
static inline union value *mps_output_add(struct mps_output *output, enum role role,
                                          const struct record_type *type, uint32_t thread) {
    union value *values = output->values[output->count];
    output->records[output->count++] = (struct record){output->time_ns, type, values, thread, role};
    return values;
}

/* The one text of the newest record. Its bytes are not copied. */
static inline const struct text *mps_output_text(struct mps_output *output, struct text text) {
    output->texts[output->count - 1] = text;
    return &output->texts[output->count - 1];
}

static inline const struct text *mps_output_string(struct mps_output *output, const char *string) {
    return mps_output_text(output,
                           (struct text){string, string ? (uint32_t)strlen(string) : 0, false});
}

void mps_add_total(struct trace *trace, const char *group, const char *name,
                   const char *description, uint64_t total);
