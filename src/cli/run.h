/* One use of `tickmark run`. */
#pragma once

#include "cli/run_adapters.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct run {
    const char *output;
    char **program; /* its name and arguments */
    const struct adapter *adapter;
    uint64_t sample_bytes; /* or 0 */
    uint64_t tick_rate;    /* or 0 */
    bool top;
    uint64_t id;
};

static inline void say(const char *text) { fprintf(stderr, "tickmark: %s\n", text); }
