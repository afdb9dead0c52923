/* The parts of a record whose header is known to be possible. */
#pragma once

#include "format/layout.h"
#include "model/record.h"

static inline const uint64_t *record_fields(const uint64_t *record) {
    return record + 1 + header_is_timed(*record);
}

/* Its header as it would be without a tail. */
static inline uint32_t record_shape(const uint64_t *record) {
    return (uint32_t)(*record - words_for(header_tail_bytes(*record)));
}

/* The strings' bytes that have not been taken yet. */
struct tail {
    const char *bytes;
    size_t size;
};

static inline struct tail record_tail(const uint64_t *record) {
    return (struct tail){(const char *)(record + header_fixed_words(*record)),
                         header_tail_bytes(*record)};
}

/* Takes the text of a string field, unless the tail is too short for it. */
static inline bool tail_take(struct tail *tail, uint64_t field, struct text *text) {
    const uint32_t length = field & STRING_NULL ? 0 : (uint32_t)field;
    if (length > tail->size) {
        return false;
    }
    *text = (struct text){field & STRING_NULL ? NULL : tail->bytes, length, field & STRING_CUT};
    *tail = (struct tail){tail->bytes + length, tail->size - length};
    return true;
}
