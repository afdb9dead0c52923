#include "read/tmk/tables.h"

/* The chunks that were written at one moment, or the live ones. */
struct copy {
    bool live;
    struct clock_pair clock;
};

static bool belongs(const struct table_entry *entry, struct copy copy) {
    if (copy.live || entry->chunk.kind == CHUNK_LIVE_TABLE) {
        return copy.live && entry->chunk.kind == CHUNK_LIVE_TABLE;
    }
    return entry->header.clock.ticks == copy.clock.ticks &&
           entry->header.clock.nanoseconds == copy.clock.nanoseconds;
}

/* Returns how many words it read. */
static size_t read_words(struct chunk_file *file, const struct chunk *chunk, uint64_t *words,
                         size_t room) {
    const size_t start = sizeof(struct table_chunk);
    const size_t size = MIN(chunk->size - start, room * sizeof *words);
    if (chunk->kind == CHUNK_LIVE_TABLE) {
        return input_read(file->input, chunk->offset + start, words, size) / sizeof *words;
    }
    const uint8_t *payload = chunk_file_load(file, chunk, start);
    if (payload) {
        memcpy(words, payload + start, size);
    }
    return payload ? size / sizeof *words : 0;
}

/* Returns whether all `size` bytes were there. */
static bool read_table(const struct chunk_index *index, struct chunk_file *file, struct copy copy,
                       enum table_number table, void *out, size_t size) {
    const size_t count = size / sizeof(uint64_t);
    size_t covered = 0;
    for (guint each = 0; each < index->tables->len; each++) {
        const struct table_entry *entry = &g_array_index(index->tables, struct table_entry, each);
        const uint64_t first = entry->header.first_word;
        if (entry->header.table == table && first < count && belongs(entry, copy)) {
            const size_t read =
                read_words(file, &entry->chunk, (uint64_t *)out + first, count - first);
            covered = first <= covered ? MAX(covered, first + read) : covered;
        }
    }
    return covered == count;
}

enum outcome { COPY_ABSENT, COPY_PARTIAL, COPY_WHOLE };

static enum outcome read_copy(struct tables *tables, const struct chunk_index *index,
                              struct chunk_file *file, struct copy copy) {
    tables_clear(tables);
    struct tree_summary *summary = &tables->summary;
    if (!read_table(index, file, copy, TABLE_SUMMARY, summary, sizeof *summary)) {
        return COPY_ABSENT;
    }
    /* No table is longer than its file, whatever it claims. */
    const uint64_t nodes = MIN(ENTRY_LIMIT, file->input->size / sizeof *tables->nodes);
    const uint64_t sites = MIN(ENTRY_LIMIT, file->input->size / sizeof *tables->sites);
    bool whole = summary->nodes <= nodes && summary->sites <= sites;
    summary->nodes = MIN(summary->nodes, nodes);
    summary->sites = MIN(summary->sites, sites);
    tables->nodes = g_new0(struct node_entry, summary->nodes);
    tables->sites = g_new0(struct site_entry, summary->sites);
    /* Sites first: if the program is still running, their nodes then exist. */
    whole &= read_table(index, file, copy, TABLE_SITES, tables->sites,
                        summary->sites * sizeof *tables->sites);
    whole &= read_table(index, file, copy, TABLE_NODES, tables->nodes,
                        summary->nodes * sizeof *tables->nodes);
    return whole ? COPY_WHOLE : COPY_PARTIAL;
}

/* Finds the last flush before `ticks`. */
static bool flush_before(const struct chunk_index *index, uint64_t ticks, struct copy *copy) {
    *copy = (struct copy){0};
    for (guint each = 0; each < index->tables->len; each++) {
        const struct table_entry *entry = &g_array_index(index->tables, struct table_entry, each);
        const struct clock_pair clock = entry->header.clock;
        if (entry->chunk.kind == CHUNK_TABLE && clock.ticks < ticks &&
            clock.ticks > copy->clock.ticks) {
            copy->clock = clock;
        }
    }
    return copy->clock.ticks != 0;
}

/* A kill can cut the last flush short, so the one before is tried too. */
enum { FLUSHES_TRIED = 2, COPY_LIMIT = 2 + FLUSHES_TRIED };

/* Best first. The first `*current` of them are up to date. */
static size_t list_copies(const struct chunk_index *index, struct copy *copies, size_t *current) {
    size_t count = 0;
    if (index->closed) {
        copies[count++] = (struct copy){.clock = index->end};
    }
    if (index->status_is_current && !(index->status.flags & STATUS_PRIVATE_TABLES)) {
        copies[count++] = (struct copy){.live = true};
    }
    *current = count;
    uint64_t ticks = index->closed ? index->end.ticks : UINT64_MAX;
    while (count < *current + FLUSHES_TRIED && flush_before(index, ticks, &copies[count])) {
        ticks = copies[count++].clock.ticks;
    }
    return count;
}

bool tables_read(struct tables *tables, const struct chunk_index *index, struct chunk_file *file,
                 const struct clock *clock, struct trace *trace) {
    *tables = (struct tables){0};
    if (!index->tables->len && !(index->status.flags & STATUS_HAS_TABLES)) {
        return false;
    }
    struct copy copies[COPY_LIMIT];
    size_t current = 0;
    const size_t count = list_copies(index, copies, &current);
    const char *cause = index->status.flags & STATUS_PRIVATE_TABLES
                            ? "they were kept in private memory, and their last state is missing"
                            : "their last state is missing";
    for (enum outcome enough = COPY_WHOLE; enough != COPY_ABSENT; enough--) {
        for (size_t each = 0; each < count; each++) {
            if (read_copy(tables, index, file, copies[each]) < enough) {
                continue;
            }
            if (each >= current) {
                trace_warn(trace, "Calls and allocation sites are as they stood at %.6f s: %s.",
                           (double)clock_time(clock, copies[each].clock.ticks) / 1e9, cause);
            }
            if (enough == COPY_PARTIAL) {
                trace_warn(trace, "Part of the call tree is missing: calls, allocations and the "
                                  "peak are too low, and some paths are unknown.");
            }
            return true;
        }
    }
    trace_warn(trace, "Calls and allocation sites are left out: %s.", cause);
    tables_clear(tables);
    return false;
}

void tables_clear(struct tables *tables) {
    g_clear_pointer(&tables->nodes, g_free);
    g_clear_pointer(&tables->sites, g_free);
    tables->summary = (struct tree_summary){0};
}
