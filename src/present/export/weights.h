/* The figures that a profile can be exported with, under the names that pprof's users know. */
#pragma once

#include "analyse/measure.h"

enum weighing {
    WEIGH_ALLOCATED_BLOCKS,
    WEIGH_ALLOCATED_BYTES,
    WEIGH_END_BLOCKS,
    WEIGH_END_BYTES,
    WEIGH_PEAK_BLOCKS,
    WEIGH_PEAK_BYTES,
    WEIGH_SURVIVED_BYTES,
    WEIGH_CALLS,
    WEIGH_CODE_BYTES,
    WEIGHING_COUNT,
};

const char *weighing_name(enum weighing weighing);
const char *weighing_unit(enum weighing weighing);

/* Whether its loads' targets are functions, and not types. */
static inline bool weighing_is_of_calls(enum weighing weighing) { return weighing >= WEIGH_CALLS; }

/* Returns a new array of struct load, with the figure first in each weight and never 0. NULL if the
   trace cannot give the figure. */
GArray *weighing_loads(const struct heap *heap, enum weighing weighing);

/* Whether the trace gives the figure, and it is above 0. */
bool weighing_has_data(const struct heap *heap, enum weighing weighing);

/* The one to show unless told. Returns false if none has data. */
bool weighing_choose(const struct heap *heap, enum weighing *weighing);
