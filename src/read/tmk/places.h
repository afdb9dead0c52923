/* Makes the model's places from those that stream 0 defines. */
#pragma once

#include "read/tmk/definitions.h"

/* Takes those that have been defined since the last call. A place's index is its number in the
 * file. */
void places_publish(struct definitions *definitions);

/* The index for a number, which is 0 if its definition is missing. That is then on account. */
uint32_t places_index(struct definitions *definitions, uint64_t number);
