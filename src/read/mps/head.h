/* Tells telemetry from other files by its first batch, since it has no magic number. */
#pragma once

#include "read/mps/versions.h"

#include <stdbool.h>

struct mps_head {
    const struct mps_version *version; /* NULL if it is not supported */
    char description[64];              /* of a version that is not */
    uint64_t clocks_per_second;
};

bool mps_head_read(struct mps_head *head, const uint8_t *bytes, size_t size);
