#include "read/mps/survey.h"

#include "base/error.h"
#include "base/map.h"
#include "model/figure.h"

#include <inttypes.h>

struct usage_so_far {
    GHashTable *pools;
    uint64_t allocations;
    uint64_t bytes;
    uint64_t peak_bytes;
};

static void follow_usage(struct mps_survey *survey, struct usage_so_far *usage,
                         const struct mps_event *event) {
    if (event->meaning == MPS_FREE) {
        usage->bytes -= MIN(usage->bytes, event->arguments[1]);
    } else if (event->meaning == MPS_ALLOC) {
        map_get(usage->pools, event->arguments[2], sizeof(uint64_t));
        survey->pools = g_hash_table_size(usage->pools);
        usage->allocations++;
        usage->bytes = saturating_add(usage->bytes, event->arguments[1]);
        if (usage->bytes > usage->peak_bytes) {
            usage->peak_bytes = usage->bytes;
            survey->allocations_to_peak = usage->allocations;
        }
    }
}

static bool check_limits(const struct mps_survey *survey, const struct mps_batches *batches,
                         const struct mps_pauses *pauses, GError **error) {
    const char *name = batches->input->name;
    if (batches->ending == MPS_ENDS_TOO_LONG) {
        return fail(error, "%s has a batch of more than %d KiB, at byte %" PRIu64, name,
                    MPS_BATCH_LIMIT >> 10, batches->offset);
    }
    if (g_hash_table_size(pauses->arenas) > MPS_ARENA_LIMIT) {
        return fail(error, "%s has more than %d arenas", name, MPS_ARENA_LIMIT);
    }
    return survey->pools <= MPS_POOL_LIMIT ||
           fail(error, "%s has more than %d pools", name, MPS_POOL_LIMIT);
}

static void take_totals(struct mps_survey *survey, const struct mps_batches *batches) {
    const struct mps_schema *schema = batches->schema;
    survey->earliest_ticks = batches->earliest_ticks;
    survey->latest_ticks = batches->latest_ticks;
    for (size_t code = 0; code < MPS_CODE_LIMIT; code++) {
        const struct mps_layout *layout = &schema->layouts[code];
        survey->meanings[layout->meaning] += batches->counts[code];
        /* The clock is read whichever kinds are on. */
        survey->kinds[layout->kind] |= batches->counts[code] && code != schema->version->sync_code;
    }
}

bool mps_survey_file(struct mps_survey *survey, struct input *input,
                     const struct mps_schema *schema, struct mps_pauses *pauses, GError **error) {
    g_autoptr(GHashTable) pools = map_new();
    struct usage_so_far usage = {.pools = pools};
    struct mps_batches batches;
    mps_batches_init(&batches, input, schema, MPS_SELECT_SURVEYED);
    bool fine = true;
    for (bool first = true; fine && mps_batches_next(&batches); first = false) {
        if (batches.sync) {
            const struct mps_sync sync = {mps_ticks(batches.sync),
                                          mps_load(batches.sync + MPS_HEADER_SIZE, 8)};
            survey->several_runs |= sync.clocks < survey->last_sync.clocks ||
                                    batches.counts[schema->version->init_code] > 1;
            survey->last_sync = sync;
            survey->first_sync = first ? survey->last_sync : survey->first_sync;
        } else {
            mps_pauses_interrupt(pauses);
        }
        for (size_t index = 0; index < batches.count; index++) {
            const uint8_t *record = batches.entries[index].record;
            const struct mps_event event = mps_event_of(&schema->layouts[mps_code(record)], record);
            mps_pauses_add(pauses, &event);
            follow_usage(survey, &usage, &event);
        }
        fine = check_limits(survey, &batches, pauses, error);
    }
    take_totals(survey, &batches);
    mps_batches_clear(&batches);
    return fine;
}
