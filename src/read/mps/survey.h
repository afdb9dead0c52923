/* A first, quick pass over the file, for what must be known before the first record. */
#pragma once

#include "read/mps/batches.h"
#include "read/mps/clock.h"
#include "read/mps/pauses.h"

enum { MPS_ARENA_LIMIT = 4096, MPS_POOL_LIMIT = 65536 };

struct mps_survey {
    struct mps_sync first_sync;
    struct mps_sync last_sync;
    bool several_runs;
    uint64_t earliest_ticks;
    uint64_t latest_ticks;
    uint64_t meanings[MPS_MEANING_COUNT]; /* how many events have each */
    bool kinds[MPS_KIND_COUNT];           /* which have any events */
    uint64_t pools;
    uint64_t allocations_to_peak; /* how many it takes for the pools to hold the most */
};

/* Takes `pauses` through the events for the first time. Fails if the file is past a limit. */
bool mps_survey_file(struct mps_survey *survey, struct input *input,
                     const struct mps_schema *schema, struct mps_pauses *pauses, GError **error);
