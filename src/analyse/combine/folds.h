/* Adds the phases, collections, gauges and counters of finished summaries to one that is not. */
#pragma once

#include "analyse/summary.h"

void folds_add(struct summary *into, const struct summary *from);

/* Call it once, after the last is added and before the summary is finished. */
void folds_prepare_finish(struct summary *summary);
