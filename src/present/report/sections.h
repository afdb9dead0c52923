/* The sections of the text report. Each appears only if the trace has something for it. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

/* Pauses, utilisation and phases. */
void print_pause_sections(const struct summary *summary, FILE *out);

/* Collections, the heap's size, its sites, and allocations by size. */
void print_heap_sections(const struct summary *summary, FILE *out);

/* Gauges, counters and events. */
void print_counter_sections(const struct summary *summary, FILE *out);
