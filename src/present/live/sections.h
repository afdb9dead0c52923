/* The text of a running program's vitals: a headline, and then lists that an empty line parts. */
#pragma once

#include "analyse/live/vitals.h"

#include <stdio.h>

void sections_print(const struct vitals *vitals, bool ended, FILE *out);
