/* Chooses the best copy of the call tree's tables that a file has, and reads its words. */
#pragma once

#include "format/tree.h"
#include "model/trace.h"
#include "read/tmk/clock.h"
#include "read/tmk/index.h"

/* Entries that are missing from the file are zero. */
struct tables {
    struct tree_summary summary; /* its `nodes` and `sites` are the lengths of those below */
    struct node_entry *nodes;
    struct site_entry *sites;
};

/* Returns false if there are none. Tables that are not final and whole get a warning. */
bool tables_read(struct tables *tables, const struct chunk_index *index, struct chunk_file *file,
                 const struct clock *clock, struct trace *trace);
void tables_clear(struct tables *tables);
