/* Gauges that lead from the live bytes to the process's resident memory. */
#pragma once

void resident_prepare(void);

/* From one thread at a time. It may change errno. */
void resident_sample(void);
