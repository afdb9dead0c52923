/* A report as one HTML file that needs no other. The caller checks the stream for errors. */
#pragma once

#include "analyse/timeline/timeline.h"

#include <stdio.h>

/* `timeline` is finished, or NULL for a summary of several traces. */
void page_print(const struct summary *summary, const struct timeline_fold *timeline,
                char *const *paths, size_t path_count, FILE *out);
