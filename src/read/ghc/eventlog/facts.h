/* What an eventlog says of the whole run: the process, totals, labels and ticky counters. */
#pragma once

#include "read/ghc/eventlog/log.h"

struct ghc_facts *ghc_facts_new(struct eventlog *log);
void ghc_facts_free(struct ghc_facts *facts);

/* Passes over the commonest events without a call. */
static inline bool ghc_facts_want(uint16_t id) { return id == USER_MSG || id >= PROGRAM_ARGS; }

/* Takes events in file order. Fails past a limit. */
bool ghc_facts_add(struct ghc_facts *facts, struct capability *capability, struct event event,
                   GError **error);
void ghc_facts_finish(struct ghc_facts *facts);
