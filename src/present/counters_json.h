#pragma once

#include "present/counters.h"

#include <json.h>

/* A list of those bins that are in use. `bins` may be NULL. */
json_object *new_bins(const GArray *bins);

/* What counters_print_json prints. */
json_object *counters_new_json(const struct counters_page *page);
