#include "read/tmk/totals.h"

#include "read/tmk/cells.h"

static bool read_sealed(struct chunk_file *file, const struct totals_entry *entry, uint64_t *sums) {
    const struct clock_pair *clock = chunk_file_load(file, &entry->chunk, sizeof *clock);
    if (clock) {
        memset(sums, 0, CELL_LIMIT * sizeof *sums);
        memcpy(sums, clock + 1, MIN(entry->chunk.size - sizeof *clock, CELL_LIMIT * sizeof *sums));
    }
    return clock != NULL;
}

static bool add_live(struct chunk_file *file, const struct chunk *chunk, uint64_t *sums) {
    struct cells_chunk header;
    if (input_read(file->input, chunk->offset, &header, sizeof header) < sizeof header) {
        return false;
    }
    const uint64_t start = sizeof header + (uint64_t)header.padding_bytes;
    if (start > chunk->size || start % sizeof *sums || header.first_cell > CELL_LIMIT) {
        chunk_file_note_damage(file, chunk);
        return false;
    }
    const size_t count = MIN((chunk->size - start) / sizeof *sums, CELL_LIMIT - header.first_cell);
    g_autofree uint64_t *cells = g_new(uint64_t, count);
    const size_t size = count * sizeof *cells;
    if (input_read(file->input, chunk->offset + start, cells, size) < size) {
        return false;
    }
    for (size_t cell = 0; cell < count; cell++) {
        sums[header.first_cell + cell] += cells[cell];
    }
    return true;
}

static bool read_live(struct chunk_file *file, const struct chunk_index *index, uint64_t *sums) {
    bool whole = index->status_is_current && !(index->status.flags & STATUS_PRIVATE_CELLS) &&
                 index->live_cells->len >= index->status.cell_chunks;
    for (guint each = 0; whole && each < index->live_cells->len; each++) {
        whole = add_live(file, &g_array_index(index->live_cells, struct chunk, each), sums);
    }
    return whole;
}

static bool is_final(const struct chunk_index *index, const struct totals_entry *entry) {
    return entry && index->closed && entry->clock.ticks == index->end.ticks &&
           entry->clock.nanoseconds == index->end.nanoseconds;
}

/* The final one, or else the latest, or NULL. */
static const struct totals_entry *best_sealed(const struct chunk_index *index) {
    const struct totals_entry *best = NULL;
    for (guint each = 0; each < index->totals->len && !is_final(index, best); each++) {
        const struct totals_entry *entry = &g_array_index(index->totals, struct totals_entry, each);
        if (!best || entry->clock.ticks >= best->clock.ticks || is_final(index, entry)) {
            best = entry;
        }
    }
    return best;
}

void totals_read(struct definitions *definitions, const struct chunk_index *index,
                 struct chunk_file *file, const struct clock *clock) {
    if (!definitions->cell_ranges->len && !definitions->has_code) {
        return;
    }
    uint64_t *sums = g_new0(uint64_t, CELL_LIMIT);
    const struct totals_entry *sealed = best_sealed(index);
    const char *cause = index->status.flags & STATUS_PRIVATE_CELLS
                            ? "they were kept in private memory, and their last sums are missing"
                            : "their last sums are missing";
    if ((is_final(index, sealed) && read_sealed(file, sealed, sums)) ||
        read_live(file, index, sums)) {
        cells_publish(definitions, sums);
    } else if (sealed && read_sealed(file, sealed, sums)) {
        cells_publish(definitions, sums);
        trace_warn(definitions->trace,
                   "Counters and allocation sizes are as they stood at %.6f s: %s.",
                   (double)clock_time(clock, sealed->clock.ticks) / 1e9, cause);
    } else {
        trace_warn(definitions->trace, "Counters and allocation sizes are left out: %s.", cause);
    }
    g_free(sums);
}
