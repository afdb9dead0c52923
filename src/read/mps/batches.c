#include "read/mps/batches.h"

enum { BUFFER_SIZE = 4 * MPS_BATCH_LIMIT, ENTRY_LIMIT = MPS_BATCH_LIMIT / MPS_HEADER_SIZE };

void mps_batches_init(struct mps_batches *batches, struct input *input,
                      const struct mps_schema *schema, enum mps_selection selection) {
    *batches = (struct mps_batches){
        .entries = g_new(struct mps_entry, ENTRY_LIMIT),
        .earliest_ticks = UINT64_MAX,
        .input = input,
        .schema = schema,
        .buffer = g_malloc(BUFFER_SIZE),
    };
    for (size_t code = 0; code < MPS_CODE_LIMIT; code++) {
        const enum mps_meaning meaning = schema->layouts[code].meaning;
        batches->selected[code] = selection == MPS_SELECT_ALL ||
                                  (meaning != MPS_NOTHING && (selection == MPS_SELECT_MEANINGFUL ||
                                                              meaning <= MPS_LAST_SURVEYED));
    }
}

void mps_batches_clear(struct mps_batches *batches) {
    g_free(batches->entries);
    g_free(batches->buffer);
}

/* Afterwards the buffer holds the longest batch and the record after it, or the rest of the file.
 */
static void refill(struct mps_batches *batches) {
    const size_t left = batches->held - batches->used;
    if (left < MPS_BATCH_LIMIT + MPS_RECORD_LIMIT &&
        batches->offset + left < batches->input->size) {
        memmove(batches->buffer, batches->buffer + batches->used, left);
        batches->held = left + input_read(batches->input, batches->offset + left,
                                          batches->buffer + left, BUFFER_SIZE - left);
        batches->used = 0;
    }
}

static void take(struct mps_batches *batches, const uint8_t *record) {
    const uint16_t code = mps_code(record);
    if (code >= MPS_CODE_LIMIT || !batches->schema->layouts[code].type) {
        batches->unknown++;
        return;
    }
    if (mps_size(record) < batches->schema->layouts[code].least_size) {
        batches->undersized++;
        return;
    }
    const uint64_t ticks = mps_ticks(record);
    batches->counts[code]++;
    batches->earliest_ticks = MIN(batches->earliest_ticks, ticks);
    batches->latest_ticks = MAX(batches->latest_ticks, ticks);
    if (batches->selected[code]) {
        batches->entries[batches->count++] = (struct mps_entry){ticks, record};
    }
}

/* Why there is no record `length` bytes into the batch, if there is none. */
static enum mps_ending ending_at(const uint8_t *record, size_t left, size_t length) {
    if (left < MPS_HEADER_SIZE) {
        return left || length ? MPS_ENDS_CUT : MPS_ENDS_WHOLE;
    }
    if (!mps_size_is_possible(mps_size(record))) {
        return MPS_ENDS_DAMAGED;
    }
    if (mps_size(record) > left) {
        return MPS_ENDS_CUT;
    }
    return length + mps_size(record) > MPS_BATCH_LIMIT ? MPS_ENDS_TOO_LONG : MPS_GOES_ON;
}

static int compare_entries(const void *left_entry, const void *right_entry) {
    const struct mps_entry *left = left_entry;
    const struct mps_entry *right = right_entry;
    if (left->ticks != right->ticks) {
        return left->ticks < right->ticks ? -1 : 1;
    }
    /* Of two records of one kind and one time, the older is later in the file. */
    return (left->record < right->record) - (left->record > right->record);
}

bool mps_batches_next(struct mps_batches *batches) {
    batches->count = 0;
    batches->sync = NULL;
    if (batches->ending != MPS_GOES_ON) {
        return false;
    }
    refill(batches);
    const size_t start = batches->used;
    while (!batches->sync) {
        const uint8_t *record = batches->buffer + batches->used;
        batches->ending = ending_at(record, batches->held - batches->used, batches->used - start);
        if (batches->ending != MPS_GOES_ON) {
            break;
        }
        take(batches, record);
        batches->used += mps_size(record);
        batches->sync = mps_is_sync(batches->schema->version, record) ? record : NULL;
    }
    batches->offset += batches->used - start;
    qsort(batches->entries, batches->count, sizeof *batches->entries, compare_entries);
    return true;
}
