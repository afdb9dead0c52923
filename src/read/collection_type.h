#pragma once

#include "model/trace.h"

/* For a format that does not declare its own. The fields are as in `enum collection_field`. */
struct record_type *collection_type_add(struct trace *trace, const char *description);
