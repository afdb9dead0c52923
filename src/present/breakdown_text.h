/* A breakdown of the heap for a terminal. */
#pragma once

#include "analyse/heap_view.h"

#include <stdio.h>

/* A heading with its totals, and its list or tree. */
void print_heap_view(const struct heap *heap, const struct heap_view *view, FILE *out);

/* Such as "3.71 KiB in 53 blocks". Returns a new string. */
char *describe_usage(struct usage usage);
