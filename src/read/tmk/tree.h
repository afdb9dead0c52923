/* Makes the model's call tree from the tables, adding up entries that have the same path. */
#pragma once

#include "read/tmk/definitions.h"
#include "read/tmk/tables.h"

/* What rows and warnings need once the tables are gone. */
struct tree_facts {
    uint32_t *sites; /* the model's index for each of the file's numbers, or 0 */
    uint64_t site_count;
    bool broken;     /* some entry's path does not lead to the root */
    bool overflowed; /* some calls or allocations were past the limit of nodes */
    uint64_t node_limit;

    /* Kept only while the tables can still change. */
    uint32_t *nodes; /* as `sites` */
    uint64_t node_count;
    GHashTable *node_paths;
    GHashTable *site_paths;
};

enum tree_state { TREE_CHANGING, TREE_ABANDONED, TREE_CLOSED };

/* `facts` starts as zeros. After TREE_CHANGING it may be called again with newer tables: nodes and
   sites keep their indices, and their figures are replaced. */
void tree_publish(struct tree_facts *facts, const struct tables *tables,
                  struct definitions *definitions, const struct clock *clock,
                  enum tree_state state);
void tree_facts_clear(struct tree_facts *facts);
