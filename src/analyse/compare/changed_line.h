/* Finds the line of a function that changed, though its lines may have moved. */
#pragma once

#include "analyse/compare/figures.h"

/* The line that explains most of the change, as the new side has it if it can. Each array holds
   struct line_value, whose values add up to that side's figure, and is sorted and merged in place.
   One may be empty. */
const struct site_line *changed_line(GArray *old_lines, GArray *new_lines);
