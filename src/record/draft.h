/* A record on its way into a buffer. */
#pragma once

#include "format/declaration.h"
#include "record/state.h"

#include <string.h>

struct draft {
    uint64_t header;
    const uint64_t *fields;
    const char *const *texts; /* with a tail: for each field, its bytes or NULL */
};

/* The word of a string field. Of a longer text than the limit, only the start is read. */
static inline uint64_t string_word(const char *text, uint64_t length) {
    if (!text) {
        return STRING_NULL;
    }
    if (length == TMK_UNCOUNTED_) {
        length = strnlen(text, TMK_STRING_LIMIT + 1);
    }
    return length > TMK_STRING_LIMIT ? TMK_STRING_LIMIT | STRING_CUT : length;
}

/* Whether a reader would miss it. The recorder's other records only serve these. */
static inline bool counts_as_event(uint64_t header) {
    const uint32_t number = header_number(header);
    return number >= RECORD_FIRST_DECLARED || number == RECORD_SNAPSHOT ||
           number == RECORD_SURVIVORS;
}

/* The stream is marked busy and has room. It is left again. */
static inline void draft_publish(const struct draft *draft, struct tmk_stream_ *stream,
                                 uint64_t ticks) {
    const struct tmk_room_ room = {stream, stream->cursor};
    uint64_t *next = room.words + 1;
    uint64_t *tail = room.words + header_fixed_words(draft->header);
    uint64_t *end = room.words + header_words(draft->header);
    if (header_is_timed(draft->header)) {
        *next++ = ticks;
    }
    if (tail < end) {
        end[-1] = 0;
    }
    char *text = (char *)tail;
    for (size_t field = 0; next < tail; field++) {
        *next++ = draft->fields[field];
        if (draft->texts && draft->texts[field]) {
            const uint32_t length = (uint32_t)draft->fields[field];
            memcpy(text, draft->texts[field], length);
            text += length;
        }
    }
    tmk_publish_(room, end, draft->header);
}
