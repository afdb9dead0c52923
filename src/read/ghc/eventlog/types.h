/* Turns events into records of the same name and fields. */
#pragma once

#include "read/ghc/eventlog/batch.h"
#include "read/ghc/eventlog/log.h"

/* Gives the trace the survey's counts of events. */
void ghc_types_count(struct eventlog *log);

void ghc_types_add_event(struct eventlog *log, struct batch *batch, const struct event *event,
                         uint32_t thread);
