/* Types of record for a format that does not declare its own. */
#pragma once

#include "model/trace.h"

struct record_type *phase_type_add(struct trace *trace, const char *name, enum phase_style style,
                                   const char *description);
struct record_type *gauge_type_add(struct trace *trace, const char *name, enum field_type unit,
                                   const char *description);

/* The fields are as in `enum collection_field`. */
struct record_type *collection_type_add(struct trace *trace, const char *description);

/* The fields are as in `enum snapshot_field`. `rows_name` names the last. */
struct record_type *snapshot_type_add(struct trace *trace, const char *rows_name,
                                      const char *description);
