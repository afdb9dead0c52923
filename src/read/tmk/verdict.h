/* Says, once all is read, whether the trace is complete and what is wrong with it. */
#pragma once

#include "read/tmk/state.h"

void verdict_give(const struct reader *reader, struct trace *trace);
