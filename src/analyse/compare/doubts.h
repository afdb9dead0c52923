/* Why a trace's figures may not be those of the whole run. */
#pragma once

#include "analyse/summary.h"

/* A static clause such as "events were lost", or NULL if nothing casts doubt on a figure in the
   scope. Sampling is not among the reasons, since repeated runs measure its error. */
const char *doubt_of(const struct summary *summary, unsigned scope);
