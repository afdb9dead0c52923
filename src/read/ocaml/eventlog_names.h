/* What the numbers in an eventlog stand for. They are the same in every version. */
#pragma once

#include "read/ocaml/types.h"

enum eventlog_kind { KIND_ENTRY, KIND_EXIT, KIND_COUNTER, KIND_ALLOC, KIND_FLUSH, KIND_COUNT };
enum { EVENTLOG_PHASE_COUNT = 31, EVENTLOG_COUNTER_COUNT = 18, EVENTLOG_MINOR_PROMOTED = 12 };

extern const char *const eventlog_kinds[KIND_COUNT];
extern const char *const eventlog_phases[EVENTLOG_PHASE_COUNT];
extern const struct ocaml_counter eventlog_counters[EVENTLOG_COUNTER_COUNT];
extern const char *const eventlog_buckets[OCAML_BUCKET_COUNT];
