/* Stream 0, which holds what other records refer to. All threads write it, under the lock. */
#pragma once

#include "record/buffers.h"
#include "record/draft.h"

/* Does nothing until the trace has begun; what was defined by then is written at that point. */
void tmk_define(const struct draft *draft);

/* The one being filled, or NULL. */
struct buffer *tmk_definitions_buffer(void);

void tmk_definitions_forked(void);
