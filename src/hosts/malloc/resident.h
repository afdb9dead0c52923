/* Gauges that lead from the live bytes to the process's resident memory. */
#pragma once

#include <stdbool.h>

void resident_prepare(void);

/* From one thread at a time. It may change errno. The `last` one skips no figure for its cost. */
void resident_sample(bool last);
