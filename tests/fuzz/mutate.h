/* Mutations toward the edges of ranges, which random bytes seldom reach. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Overwrites a few places. `size` is above 0. */
void mutate(uint8_t *bytes, size_t size, GRand *random);
