/* The first reading of an eventlog, in file order. */
#pragma once

#include "read/ghc/eventlog/log.h"

/* Fails if the header is bad or a limit is passed. Damage to the events becomes a warning. */
bool ghc_survey(struct eventlog *log, GError **error);
