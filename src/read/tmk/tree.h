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
};

struct tree_facts tree_publish(const struct tables *tables, struct definitions *definitions,
                               const struct clock *clock, bool closed);
