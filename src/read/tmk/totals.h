/* The final sums of the cells. */
#pragma once

#include "read/tmk/clock.h"
#include "read/tmk/definitions.h"
#include "read/tmk/index.h"

/* Puts them in the trace. Sums that cannot be final are dated by a warning, or left out. */
void totals_read(struct definitions *definitions, const struct chunk_index *index,
                 struct chunk_file *file, const struct clock *clock);
