/* The two forms of a finished summary. The caller checks the stream for errors. */
#pragma once

#include "analyse/summary.h"

#include <json.h>
#include <stdio.h>

void report_print_text(const struct summary *summary, FILE *out);
void report_print_json(const struct summary *summary, FILE *out);

/* The object that report_print_json prints. */
json_object *report_new_json(const struct summary *summary);
