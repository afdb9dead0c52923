/* Switches on the eventlog of a Haskell program that was built with one. */
#pragma once

#include "cli/run_foreign.h"

void *run_ghc_prepare(struct foreign_run *run);
