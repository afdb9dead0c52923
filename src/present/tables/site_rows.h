/* The tables `sites`, `stacks` and `calls`, named as every view of the heap names them. */
#pragma once

#include "analyse/heap.h"
#include "analyse/place_names.h"
#include "present/tables/rows.h"

/* The unknown site has a row only if it has figures, or `unknown_used` says that a row names it. */
void site_rows_add(struct rows *rows, const struct heap *heap, bool unknown_used);

/* NULL if the place is unknown. */
struct cell cell_of_place(struct rows *rows, const struct place_name *name);
