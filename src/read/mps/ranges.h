/* Who owns which addresses. Version 1 frees memory without saying whose it was, and in pieces
   that need not match the allocations. */
#pragma once

#include <glib.h>
#include <stdint.h>

GTree *mps_ranges_new(void);

/* An owner is its count of bytes, which these keep up to date. */
void mps_ranges_add(GTree *ranges, uint64_t base, uint64_t size, uint64_t *owner);
void mps_ranges_remove(GTree *ranges, uint64_t base, uint64_t size);
