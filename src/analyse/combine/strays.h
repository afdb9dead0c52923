/* Traces that a list of files holds by mistake: copies, and what an earlier run left. */
#pragma once

#include "analyse/summary.h"

/* The path of each trace, by what tells its run from any other. */
GHashTable *strays_new_runs(void);

/* Adds the trace to `runs`, or returns a new warning if it is there. The path must outlive that. */
char *strays_notice_copy(GHashTable *runs, const struct summary *summary, const char *path);

/* Warns of any part at PATH.PID.N whose run is not that of the part at PATH. */
void strays_warn_of_leftovers(struct trace *combined);
