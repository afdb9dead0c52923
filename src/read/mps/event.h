/* A record as the parts that give it meaning see it. */
#pragma once

#include "read/mps/schema.h"

struct mps_event {
    enum mps_meaning meaning;
    uint64_t arguments[MPS_ARGUMENT_LIMIT];
};

static inline struct mps_event mps_event_of(const struct mps_layout *layout,
                                            const uint8_t *record) {
    struct mps_event event = {.meaning = layout->meaning};
    for (size_t index = 0; index < MPS_ARGUMENT_LIMIT; index++) {
        event.arguments[index] = mps_number(record, layout->arguments[index]);
    }
    return event;
}
