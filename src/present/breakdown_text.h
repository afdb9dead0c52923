/* A breakdown of the heap for a terminal. */
#pragma once

#include "analyse/heap_view.h"

#include <stdio.h>

/* A heading with its totals, and its list or tree. */
void print_heap_view(const struct heap *heap, const struct heap_view *view, FILE *out);

/* Such as "3.71 KiB in 53 blocks". These return new strings. */
char *describe_usage(struct usage usage);

/* Such as "the peak (snapshot 2, 0.001670 s)". */
char *describe_moment(const struct heap *heap, int64_t moment);
