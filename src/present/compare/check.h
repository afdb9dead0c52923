/* The two forms of judged budgets. The caller checks the stream for errors. */
#pragma once

#include "analyse/compare/budgets.h"

#include <stdio.h>

struct check {
    const struct summary *summary;
    const GPtrArray *warnings; /* the baseline's too */
    const GArray *budgets;
};

void check_print_text(const struct check *check, FILE *out);
void check_print_json(const struct check *check, FILE *out);

/* One line that names each budget that did not pass, as a command prints on standard error. */
void check_print_failures(const struct check *check, FILE *out);
