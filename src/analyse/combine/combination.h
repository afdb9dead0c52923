/* One summary of several traces, which need be in memory only one at a time. docs/fleet.md says
   what each figure then means. */
#pragma once

#include "analyse/summary.h"

struct combination *combination_new(void);

/* Takes over `warnings`, which are all of the finished summary's, and keeps nothing else of it. */
void combination_add(struct combination *combination, const struct summary *summary,
                     const char *path, GPtrArray *warnings);

/* Frees the combination. The caller frees the summary, and then its trace. */
struct summary *combination_finish(struct combination *combination);
