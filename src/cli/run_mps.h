/* Switches on the telemetry of the Memory Pool System. */
#pragma once

#include "cli/run_foreign.h"

void *run_mps_prepare(struct foreign_run *run);
