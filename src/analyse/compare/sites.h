/* Finds the same function in runs of different builds. */
#pragma once

#include "analyse/compare/figures.h"

/* Holds each line once for all runs, and must outlive their figures. */
struct sites *sites_new(void);
void sites_free(struct sites *sites);

typedef struct sites owned_sites;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_sites, sites_free)

/* Fills in the sections by site. */
void sites_gather(struct sites *sites, struct figures *figures, const struct summary *summary);

/* Gives every line a small number as its key, which is equal for the same function of the same
   file. `runs` holds the figures that were gathered. */
void sites_match(struct sites *sites, const GPtrArray *runs);
