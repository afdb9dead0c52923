/* What resident memory is made of. Each prints nothing if the trace does not say. */
#pragma once

#include "analyse/heap.h"

#include <stdio.h>

void print_largest_resident(const struct heap *heap, FILE *out);
void print_resident_parts(const struct heap *heap, FILE *out);
