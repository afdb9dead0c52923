/* The two forms of `tickmark counters`. The caller checks the stream for errors. */
#pragma once

#include "analyse/counter_tables.h"
#include "analyse/summary.h"

#include <stdio.h>

struct counters_page {
    const struct summary *summary;
    struct counter_tables tables;
    GPtrArray *series; /* of struct series, by name; NULL unless they were asked for */
    bool all;          /* the text leaves out no row */
};

void counters_print_text(const struct counters_page *page, FILE *out);
void counters_print_json(const struct counters_page *page, FILE *out);
