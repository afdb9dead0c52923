#include "record/counters.h"

#include "format/checksum.h"
#include "record/output.h"
#include "record/records.h"
#include "record/sealing.h"
#include "record/threads.h"
#include "record/types.h"

#include <errno.h>

/* A thread reserves room for every cell there can be, so that its table never moves. */
#define TABLE_BYTES (CELL_LIMIT * sizeof(uint64_t))

static uint64_t *last_samples;

static void cover(struct slot *slot) {
    const size_t needed = tmk_types_cell_count();
    if (!slot->cells || slot->live_cells >= needed) {
        return;
    }
    size_t end = needed > 2 * slot->live_cells ? needed : 2 * slot->live_cells;
    end = end < CELL_LIMIT ? end : CELL_LIMIT;
    const size_t bytes = tmk_os_whole_pages((end - slot->live_cells) * sizeof(uint64_t));
    const struct {
        struct chunk_header header;
        struct cells_chunk cells;
    } prefix = {tmk_chunk_header(CHUNK_LIVE_CELLS, NULL, sizeof prefix.cells + bytes),
                {.first_cell = (uint32_t)slot->live_cells}};
    /* No site of these cells is on yet, so no tick can fall between the copy and the mapping. */
    if (!tmk_session.settings.private_buffers &&
        tmk_output_make_live(slot->cells + slot->live_cells, bytes, &prefix, sizeof prefix)) {
        tmk_status()->cell_chunks++;
    } else {
        tmk_status()->flags |= STATUS_PRIVATE_CELLS;
    }
    slot->live_cells += bytes / sizeof(uint64_t);
}

void tmk_counters_cover(void) {
    for (struct slot *slot = tmk_slots_newest(); slot && tmk_session.opened; slot = slot->older) {
        cover(slot);
    }
}

bool tmk_counters_in_use(void) { return last_samples; }

static uint64_t *own_cells(void) {
    struct slot *slot = tmk_session_open() ? tmk_thread_slot() : NULL;
    if (slot && !last_samples) {
        STORE(last_samples, tmk_os_reserve(TABLE_BYTES));
    }
    if (!slot || !last_samples) {
        return NULL;
    }
    if (!slot->cells) {
        STORE(slot->cells, tmk_os_reserve(TABLE_BYTES));
    }
    cover(slot);
    return slot->cells;
}

void tmk_add_slowly_(uint32_t cell, uint64_t amount) {
    struct section section;
    if (LOAD(tmk_session.running) && tmk_enter(&section)) {
        tmk_thread_.cells = own_cells();
        tmk_finish(&section);
    }
    if (tmk_thread_.cells) {
        tmk_cell_add_(tmk_thread_.cells + cell, amount);
    } else if (LOAD(tmk_session.running)) {
        tmk_status_lose(1);
    }
}

static void add_up(uint64_t *sums, size_t first, size_t count) {
    memset(sums, 0, count * sizeof *sums);
    for (const struct slot *slot = tmk_slots_newest(); slot; slot = slot->older) {
        const uint64_t *cells = LOAD(slot->cells);
        for (size_t index = 0; cells && index < count; index++) {
            sums[index] += __atomic_load_n(&cells[first + index], __ATOMIC_RELAXED);
        }
    }
}

int tmk_counters_write(struct clock_pair clock) {
    struct totals {
        struct chunk_header header;
        struct clock_pair clock;
        uint64_t sums[CELL_LIMIT];
    } *totals = tmk_os_reserve(sizeof *totals);
    if (!totals) {
        return ENOMEM;
    }
    const size_t count = tmk_types_cell_count();
    totals->clock = clock;
    add_up(totals->sums, 0, count);
    const int error =
        tmk_sealing_append(&totals->header, CHUNK_TOTALS, sizeof clock + count * sizeof(uint64_t));
    tmk_os_release(totals, sizeof *totals);
    return error;
}

static void sample(uint64_t *last, size_t first, size_t end) {
    enum { AT_ONCE = 64 };
    for (; first < end; first += AT_ONCE) {
        uint64_t sums[AT_ONCE];
        const size_t count = end - first < AT_ONCE ? end - first : AT_ONCE;
        add_up(sums, first, count);
        for (size_t index = 0; index < count; index++) {
            if (LOAD(last[first + index]) != sums[index]) {
                STORE(last[first + index], sums[index]);
                tmk_record(LANE_EVENTS,
                           &(struct draft){record_header(RECORD_SAMPLE, VARIANT_UNTIMED, 2),
                                           (uint64_t[]){first + index, sums[index]}, NULL});
            }
        }
    }
}

/* Takes the declared cells in runs, and steps over those of code objects between them. */
void tmk_counters_sample(void) {
    uint64_t *last = LOAD(last_samples);
    size_t first = 0;
    size_t end = 0;
    const struct type *type = NULL;
    for (uint32_t number = RECORD_FIRST_DECLARED;
         last && number < RECORD_NUMBER_LIMIT && (type = tmk_type_numbered(number)); number++) {
        if (type->cell_count && type->first_cell != end) {
            sample(last, first, end);
            first = end = type->first_cell;
        }
        end += type->cell_count;
    }
    sample(last, first, end);
}

void tmk_counters_close(void) {
    for (struct slot *slot = tmk_slots_newest(); slot; slot = slot->older) {
        if (slot->cells) {
            tmk_os_blank(slot->cells, TABLE_BYTES);
            slot->live_cells = 0;
        }
    }
    if (last_samples) {
        tmk_os_blank(last_samples, TABLE_BYTES);
    }
}

/* The fork may have come from a handler, in the middle of a tick. */
void tmk_counters_forked(void) {
    if (tmk_thread_.cells) {
        tmk_os_blank(tmk_thread_.cells, TABLE_BYTES);
    }
    last_samples = NULL;
}
