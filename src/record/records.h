/* The records that the library writes: phases, strings, and all that the inline code passes on. */
#pragma once

#include "record/draft.h"
#include "record/section.h"

/* Outside a section. `lane` matters in flight mode only. */
void tmk_record(enum lane lane, const struct draft *draft);
/* In a section, after a timed definition: keeps the thread's next untimed records behind it. */
void tmk_record_the_time(void);

/* Leaves a section that may have filled a buffer, and records the time that it took. */
void tmk_finish(struct section *section);
