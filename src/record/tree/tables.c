#include "record/tree/tables.h"

#include "format/checksum.h"
#include "record/output.h"
#include "record/records.h"
#include "record/sealing.h"

#include <errno.h>

#define BLOCK_ENTRIES 16

/* Beyond the limit, for the blocks that threads have begun. */
#define SPARE_ENTRIES (1u << 18)

#define CHUNK_BYTES (4u << 20)

struct tables tmk_tables;

static const size_t entry_bytes[TABLE_COUNT] = {
    sizeof(struct tree_summary), sizeof(struct node_entry), sizeof(struct site_entry)};

/* The first block of each holds only the root, or site 0. */
static uint32_t used[TABLE_COUNT] = {1, BLOCK_ENTRIES, BLOCK_ENTRIES};
static size_t covered_bytes[TABLE_COUNT];
static uint32_t entries_made;
static uint32_t limit;
static bool in_trace;

static char *memory_of(enum table_number table) {
    return table == TABLE_SUMMARY ? (char *)tmk_tables.summary
           : table == TABLE_NODES ? (char *)tmk_tables.nodes
                                  : (char *)tmk_tables.sites;
}

static size_t reserved_bytes(enum table_number table, uint32_t capacity) {
    return tmk_os_whole_pages((table == TABLE_SUMMARY ? 1 : capacity) * entry_bytes[table]);
}

uint32_t tmk_tables_used(enum table_number table) {
    const uint32_t count = LOAD(used[table]);
    return count < tmk_tables.capacity ? count : tmk_tables.capacity;
}

void tmk_misuse(enum misuse misuse) {
    __atomic_fetch_add(&tmk_tables.summary->misuse[misuse], 1, __ATOMIC_RELAXED);
}

static bool reserve(void) {
    limit = tmk_session.settings.node_limit;
    const uint32_t capacity = limit < ENTRY_LIMIT - SPARE_ENTRIES
                                  ? (limit + SPARE_ENTRIES) / BLOCK_ENTRIES * BLOCK_ENTRIES
                                  : ENTRY_LIMIT;
    const size_t nodes = reserved_bytes(TABLE_SUMMARY, capacity);
    const size_t sites = nodes + reserved_bytes(TABLE_NODES, capacity);
    const size_t private_nodes = sites + reserved_bytes(TABLE_SITES, capacity);
    const size_t keys = private_nodes + sizeof(struct tmk_node_) * capacity;
    char *memory = tmk_os_reserve(keys + 2 * sizeof(uint64_t) * capacity);
    if (memory) {
        tmk_tables.nodes = (struct node_entry *)(memory + nodes);
        tmk_tables.sites = (struct site_entry *)(memory + sites);
        tmk_tables.private_nodes = (struct tmk_node_ *)(memory + private_nodes);
        tmk_tables.node_keys = (uint64_t *)(memory + keys);
        tmk_tables.site_keys = tmk_tables.node_keys + capacity;
        tmk_tables.capacity = capacity;
        STORE(tmk_tables.summary, (struct tree_summary *)memory);
    }
    return memory;
}

/* No thread uses an entry before it is covered, so none is written between copy and mapping. */
static void cover_entries(enum table_number table, size_t entries) {
    const size_t most = reserved_bytes(table, tmk_tables.capacity);
    const size_t needed = entries * entry_bytes[table];
    size_t start = covered_bytes[table];
    while (start < needed) {
        size_t bytes = tmk_os_whole_pages(needed - start > start / 4 ? needed - start : start / 4);
        bytes = bytes < CHUNK_BYTES ? bytes : CHUNK_BYTES;
        bytes = bytes < most - start ? bytes : most - start;
        const struct {
            struct chunk_header header;
            struct table_chunk table;
        } prefix = {tmk_chunk_header(CHUNK_LIVE_TABLE, NULL, sizeof prefix.table + bytes),
                    {.table = table, .first_word = start / sizeof(uint64_t)}};
        if (tmk_session.settings.private_buffers ||
            !tmk_output_make_live(memory_of(table) + start, bytes, &prefix, sizeof prefix)) {
            tmk_status()->flags |= STATUS_PRIVATE_TABLES;
        }
        start += bytes;
    }
    if (table != TABLE_SUMMARY) {
        *(table == TABLE_NODES ? &tmk_tables.summary->nodes : &tmk_tables.summary->sites) =
            start / entry_bytes[table];
    }
    STORE(covered_bytes[table], start);
}

static uint64_t *key_in_trace(enum table_number table, uint32_t number) {
    return table == TABLE_NODES ? &tmk_tables.nodes[number].key : &tmk_tables.sites[number].key;
}

static uint64_t *kept_keys(enum table_number table) {
    return table == TABLE_NODES ? tmk_tables.node_keys : tmk_tables.site_keys;
}

bool tmk_tables_open(void) {
    if (in_trace || (!tmk_tables.summary && !reserve())) {
        return in_trace;
    }
    tmk_tables.summary->node_limit = limit;
    cover_entries(TABLE_SUMMARY, 1);
    for (enum table_number table = TABLE_NODES; table < TABLE_COUNT; table++) {
        const uint32_t count = tmk_tables_used(table);
        for (uint32_t number = 0; number < count; number++) {
            STORE(*key_in_trace(table, number), LOAD(kept_keys(table)[number]));
        }
        cover_entries(table, count);
    }
    tmk_status()->flags |= STATUS_HAS_TABLES;
    return in_trace = true;
}

static bool take_block(enum table_number table, struct entry_block *block) {
    if (LOAD(used[table]) >= tmk_tables.capacity) {
        return false;
    }
    const uint32_t first = __atomic_fetch_add(&used[table], BLOCK_ENTRIES, __ATOMIC_ACQ_REL);
    const uint32_t end = first + BLOCK_ENTRIES;
    if (end > tmk_tables.capacity) {
        return false;
    }
    if (end * entry_bytes[table] > LOAD(covered_bytes[table])) {
        struct section section;
        const bool entered = tmk_enter(&section);
        if (in_trace) {
            cover_entries(table, end);
        }
        if (entered) {
            tmk_finish(&section);
        }
    }
    *block = (struct entry_block){first, end};
    return true;
}

uint32_t tmk_tables_add(enum table_number table, struct entry_block *block, uint64_t key) {
    if (!tmk_self.section && (LOAD(entries_made) >= limit ||
                              __atomic_fetch_add(&entries_made, 1, __ATOMIC_RELAXED) >= limit)) {
        return 0;
    }
    if (block->next == block->end && !take_block(table, block)) {
        return 0;
    }
    const uint32_t number = block->next++;
    STORE(kept_keys(table)[number], key);
    STORE(*key_in_trace(table, number), key);
    return number;
}

struct sealed_table {
    struct chunk_header header;
    struct table_chunk table;
    uint64_t words[CHUNK_BYTES / sizeof(uint64_t)];
};

static int write_table(struct sealed_table *chunk, enum table_number table,
                       const uint32_t *counts) {
    const uint64_t *words = (const uint64_t *)memory_of(table);
    const size_t total = counts[table] * entry_bytes[table] / sizeof *words;
    const size_t at_once = sizeof chunk->words / sizeof *words;
    int error = 0;
    for (size_t first = 0; first < total && !error && in_trace; first += at_once) {
        const size_t count = total - first < at_once ? total - first : at_once;
        for (size_t index = 0; index < count; index++) {
            chunk->words[index] = __atomic_load_n(&words[first + index], __ATOMIC_RELAXED);
        }
        if (table == TABLE_SUMMARY) {
            chunk->words[offsetof(struct tree_summary, nodes) / sizeof *words] =
                counts[TABLE_NODES];
            chunk->words[offsetof(struct tree_summary, sites) / sizeof *words] =
                counts[TABLE_SITES];
        }
        chunk->table.table = table;
        chunk->table.first_word = first;
        error = tmk_sealing_append(&chunk->header, CHUNK_TABLE,
                                   sizeof chunk->table + count * sizeof *words);
    }
    return error;
}

int tmk_tables_write(struct clock_pair clock) {
    if (!in_trace) {
        return 0;
    }
    struct sealed_table *chunk = tmk_os_reserve(sizeof *chunk);
    if (!chunk) {
        return ENOMEM;
    }
    chunk->table.clock = clock;
    const uint32_t counts[] = {1, tmk_tables_used(TABLE_NODES), tmk_tables_used(TABLE_SITES)};
    int error = 0;
    for (enum table_number table = TABLE_SUMMARY; table < TABLE_COUNT && !error; table++) {
        error = write_table(chunk, table, counts);
    }
    tmk_os_release(chunk, sizeof *chunk);
    return error;
}

void tmk_tables_close(void) {
    for (enum table_number table = TABLE_SUMMARY; tmk_tables.summary && table < TABLE_COUNT;
         table++) {
        tmk_os_blank(memory_of(table), reserved_bytes(table, tmk_tables.capacity));
        STORE(covered_bytes[table], 0);
    }
    in_trace = false;
}
