/* A trace whose records a test writes by hand. */
#pragma once

#include "analyse/summary.h"

struct trace *fake_trace_new(void);

/* Threads come into being as they are used. Values are copied, but not their texts. */
void fake_add(struct trace *trace, uint64_t time_ns, uint32_t thread, enum role role,
              const struct record_type *type, const union value *values);

/* Adds steps such as "10+minor 12>mark 20-minor": a time, a sign and a name. The signs are + begin,
   > next, - end, ! gap, ( pause recording, and ) resume it. "1:10+minor" is on thread 1. Names that
   start with P are pauses, with C concurrent, and with S stop the threads. */
void fake_add_steps(struct trace *trace, const char *steps);

struct record_type *fake_type(struct trace *trace, const char *name, enum field_type field_type);

/* Reads the whole trace. */
struct summary *fake_summarise(struct trace *trace);

/* Frees the summary and its trace. */
void fake_free(struct summary *summary);
