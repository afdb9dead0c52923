/* The two forms of `tickmark heap`. The caller checks the stream for errors. */
#pragma once

#include "analyse/heap_view.h"
#include "analyse/summary.h"

#include <stdio.h>

struct heap_page {
    const struct summary *summary;
    GArray *views; /* of struct heap_view */
    bool overview; /* the text ends with what was live at the end */
    bool lists_snapshots;
};

void heap_print_text(const struct heap_page *page, FILE *out);
void heap_print_json(const struct heap_page *page, FILE *out);
