/* The heap at a glance, for the subcommands that end with it. */
#pragma once

#include "analyse/summary.h"

#include <stdio.h>

/* What `tickmark heap FILE` prints. It is a summary_printer. */
void heap_print_overview(const struct summary *summary, FILE *out);
