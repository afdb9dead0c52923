/* `run` for OCaml: the eventlog of version 4, and the runtime events of version 5. */
#pragma once

#include "cli/run_foreign.h"

void *run_eventlog_prepare(struct foreign_run *run);
void run_eventlog_finish(struct foreign_run *run, void *state);

void *run_rings_prepare(struct foreign_run *run);
void run_rings_finish(struct foreign_run *run, void *state);
