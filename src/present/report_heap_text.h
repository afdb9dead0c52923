/* The parts of the text report that come from sites and snapshots. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

void print_heap_profile(const struct summary *summary, FILE *out);

/* A new sentence on what survived one of the longest pauses, or NULL. */
char *describe_pause_survivors(const struct summary *summary, const struct pause *pause);
