/* The rules, and what they share. Each fills in a finding that starts as all zero, and returns
   whether the run has it. It adds culprits only once that is certain. */
#pragma once

#include "analyse/findings/findings.h"
#include "analyse/summary.h"

bool find_lost_events(const struct summary *summary, struct finding *finding);
