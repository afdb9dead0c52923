/* What the numbers in runtime events stand for. OCaml 5.3 put four phases in the middle of the
   list, so earlier versions have "old numbers". */
#pragma once

#include "read/ocaml/types.h"

enum { PHASE_MINOR = 11, PHASE_MINOR_OLD = 10, PHASE_LEADER = 35, PHASE_LEADER_OLD = 32 };
enum { PHASE_HANDLER = 34, PHASE_HANDLER_OLD = 31, PHASE_BARRIER = 33, PHASE_BARRIER_OLD = 30 };
enum { PHASE_WAIT = 42, PHASE_WAIT_OLD = 38, FIRST_RENUMBERED_PHASE = 9 };
enum { PHASE_CYCLE = 23, PHASE_CYCLE_OLD = 20 };
enum { COUNTER_MINOR_PROMOTED = 4, COUNTER_MINOR_ALLOCATED = 5 };
enum { COUNTER_POOL_WORDS = 11, COUNTER_LARGE_WORDS = 13, COUNTER_HEAP_WORDS = 17 };
enum { LIFE_RING_START, LIFE_RING_STOP, LIFE_RING_PAUSE, LIFE_RING_RESUME, LIFE_DOMAIN_END = 7 };

extern const char *const events_buckets[OCAML_BUCKET_COUNT];

/* NULL for a number that no known version uses. */
const char *events_phase_name(unsigned id, bool old_numbers);
const char *events_counter_name(unsigned id);
const char *events_lifecycle_name(unsigned id);

/* Empty for an unknown number. */
const char *events_counter_description(unsigned id);

/* Whether a phase or counter of the runtime has this name. */
bool events_name_is_taken(const char *name);
