/* A summary as metrics. Their names are promised to other programs, and listed in docs/fleet.md. */
#pragma once

#include "analyse/summary.h"
#include "present/metrics/exposition.h"

/* Gives every metric the labels, which are strings of NAME=VALUE. Returns false, with a one-line
   error, for one that a consumer would refuse or misread. */
bool metrics_take_labels(struct exposition *exposition, const GPtrArray *labels, GError **error);

/* If the program is running, the summary is one from summary_so_far. */
void metrics_add(struct exposition *exposition, const struct summary *summary,
                 unsigned warning_count, bool running);
