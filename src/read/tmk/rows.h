/* Gathers each thread's rows until a snapshot or survivors record closes them. */
#pragma once

#include "read/tmk/tree.h"

struct rows {
    const struct tree_facts *tree;
    GPtrArray *open;   /* by thread, a GArray of struct site_row; or NULL */
    GPtrArray *closed; /* those that the batch points to */
    uint64_t room;     /* for more open rows */

    uint64_t snapshots_left_out; /* for lack of some rows */
    uint64_t survivors_left_out;
    bool unknown_sites;
};

void rows_init(struct rows *rows, const struct tree_facts *tree, uint64_t file_size);
void rows_clear(struct rows *rows);

/* `fields` are those of a row record. */
void rows_add(struct rows *rows, uint32_t thread, const uint64_t *fields);
void rows_forget(struct rows *rows, uint32_t thread);

/* The thread's rows, or NULL if it has not just `count`. They last until rows_release. */
GArray *rows_close(struct rows *rows, uint32_t thread, uint64_t count);
void rows_release(struct rows *rows);
