/* Sentences that say why figures may be wrong. Each function returns a new array of strings, which
   are not yet escaped. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

/* What the reader found: damage, a missing end, lost events and misuse. */
GPtrArray *warnings_of_trace(const struct trace *trace);

/* The same, and what the analysis had to leave out. */
GPtrArray *warnings_of_summary(const struct summary *summary);

/* Those of the trace, and what makes figures by site, or counters, cover less than the run. */
GPtrArray *warnings_of_heap(const struct summary *summary);
GPtrArray *warnings_of_counters(const struct summary *summary);

/* One line each, as a command prints them on standard error. */
void warnings_print(const GPtrArray *warnings, FILE *out);
void notes_print(const struct trace *trace, FILE *out);
