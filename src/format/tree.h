/* The tables of the call tree, as docs/format.md describes them. */
#pragma once

#include "format/layout.h"

enum table_number { TABLE_SUMMARY, TABLE_NODES, TABLE_SITES, TABLE_COUNT };

struct table_chunk {
    uint64_t table;
    uint64_t first_word;
    struct clock_pair clock;
};

enum misuse {
    MISUSE_RETURN_WITHOUT_CALL,
    MISUSE_UNWIND_UPWARDS,
    MISUSE_UNKNOWN_PLACE,
    MISUSE_UNKNOWN_SITE,
    MISUSE_UNKNOWN_ADDRESS,
    MISUSE_ADDRESS_IN_USE,
    MISUSE_SNAPSHOT_NOT_ENDED,
    MISUSE_SNAPSHOT_NOT_BEGUN,
    MISUSE_COROUTINE_IN_USE,
    MISUSE_BLOCK_GIVEN_UP,
    MISUSE_SURVIVORS_NOT_FLUSHED,
    MISUSE_COUNT,
};

/* With several threads, each shares its change to the live total in steps of this size. */
#define SHARING_BYTES (32 << 10)

struct tree_summary {
    uint64_t nodes;
    uint64_t sites;
    uint64_t node_limit;
    uint64_t side_table; /* how many threads have used it */
    uint64_t peak_serial;
    uint64_t peak_ticks;
    uint64_t snapshot_open;
    uint64_t sampled;
    uint64_t reserved[6];
    uint64_t misuse[MISUSE_COUNT];
};

struct node_entry {
    uint64_t key;
    uint64_t calls;
};

struct site_entry {
    uint64_t key;
    uint64_t blocks;
    uint64_t bytes;
    uint64_t live_blocks;
    uint64_t live_bytes;
    uint64_t peak_blocks;
    uint64_t peak_bytes;
    uint64_t peak_serial;
    uint64_t short_lived;
    uint64_t reserved;
};

#define ROOT_NODE 1
#define PLACE_BITS 19
#define PLACE_LIMIT (1u << PLACE_BITS)
#define ENTRY_LIMIT (1u << 26)

static inline uint32_t key_node(uint64_t key) { return (uint32_t)(key >> 2 * PLACE_BITS); }
static inline uint32_t key_point(uint64_t key) { return key >> PLACE_BITS & (PLACE_LIMIT - 1); }
/* The callee of a node, or the type of a site. */
static inline uint32_t key_target(uint64_t key) { return key & (PLACE_LIMIT - 1); }

enum { PLACE_UNKNOWN, PLACE_FURTHER, PLACE_OVERFLOW, FIRST_RECORDED_PLACE };

enum place_form { PLACE_SOURCE, PLACE_NATIVE, PLACE_TYPE };

struct place_fields {
    uint64_t form;
    uint64_t name; /* the number of a string, as `file` is */
    uint64_t file;
    uint64_t position;
    uint64_t address;
};
