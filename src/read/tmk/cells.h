/* What the sums of the cells mean: counters, size buckets and code objects. */
#pragma once

#include "read/tmk/definitions.h"

/* Puts them in the trace, in place of any earlier ones. `sums` has CELL_LIMIT words. */
void cells_publish(struct definitions *definitions, const uint64_t *sums);
