/* Each thread's cells, and their sums. A slot keeps its cells when its thread goes. */
#pragma once

#include "record/state.h"

/* Puts every thread's declared cells in the file's live area, or notes that they are not. */
void tmk_counters_cover(void);
bool tmk_counters_in_use(void);

/* Appends the totals, and returns 0 or an errno value. */
int tmk_counters_write(struct clock_pair clock);

/* Outside a section: records the sums that have changed. */
void tmk_counters_sample(void);

/* Both start the counts from zero. */
void tmk_counters_close(void);
void tmk_counters_forked(void);
