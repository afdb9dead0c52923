/* Finds the same function in runs of different builds. */
#pragma once

#include "analyse/compare/figures.h"

/* Fills in the sections by site. */
void sites_gather(struct figures *figures, const struct summary *summary);

/* Gives every line of every run a key, which is equal for the same function of the same file.
   `runs` holds struct figures. */
void sites_match(const GPtrArray *runs);
