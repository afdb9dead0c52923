#include "read/mps/output.h"

void mps_add_total(struct trace *trace, const char *group, const char *name,
                   const char *description, uint64_t total) {
    struct record_type *type = trace_add_type(trace, name, "counter", description);
    type->group = g_strdup(group);
    const struct counter counter = {.type = type, .form = COUNTER_PLAIN, .total = total};
    g_array_append_val(trace->counters, counter);
}
