/* The formats of heap profiles and call counts. The weighing has data. */
#pragma once

#include "analyse/summary.h"
#include "present/export/weights.h"

#include <stdio.h>

/* Holds every figure that the trace gives; `shown` is the one that pprof starts with. Returns
   false, with errno, if a write failed. */
bool pprof_write(const struct summary *summary, enum weighing shown, const GPtrArray *warnings,
                 FILE *out);

/* A line for each stack, outermost function first. */
void folded_write(const struct heap *heap, enum weighing weighing, FILE *out);
