/* The tables of nodes and sites, which all threads share out in blocks. Their keys are also kept in
   private memory, so that the tree outlasts its trace: objects' headers go on naming its sites. */
#pragma once

#include "format/tree.h"
#include "record/state.h"

/* Set once, by the first tmk_tables_open, and never unmapped. */
struct tables {
    struct tree_summary *summary;
    struct node_entry *nodes;
    struct site_entry *sites;
    struct tmk_node_ *private_nodes;
    uint64_t *node_keys;
    uint64_t *site_keys;
    uint32_t capacity; /* of each */
};

__attribute__((visibility("hidden"))) extern struct tables tmk_tables;

/* What is left of a thread's block of one table. */
struct entry_block {
    uint32_t next;
    uint32_t end;
};

/* Puts the tables in the trace, unless they are there. False if memory has run out. */
bool tmk_tables_open(void);

/* Returns the number of a new entry, or 0 past the limit of nodes. It enters a section when the
   trace must grow, unless it is called in one, and then the limit does not apply. */
uint32_t tmk_tables_add(enum table_number table, struct entry_block *block, uint64_t key);

/* These need no section. */
uint32_t tmk_tables_used(enum table_number table);
void tmk_misuse(enum misuse misuse);

static inline bool site_exists(uint32_t site) {
    return !site || (site < tmk_tables.capacity &&
                     __atomic_load_n(&tmk_tables.site_keys[site], __ATOMIC_RELAXED));
}

/* Seals the tables if the trace has them, and returns 0 or an errno value. */
int tmk_tables_write(struct clock_pair clock);

/* Starts the counts from zero, and lets go of the file. It also suits a forked child. */
void tmk_tables_close(void);
