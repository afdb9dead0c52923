#pragma once

#include "present/counters.h"

#include <json.h>

/* What counters_print_json prints. */
json_object *counters_new_json(const struct counters_page *page);
