#include "read/mps/output.h"

struct record_type *mps_add_phase(struct trace *trace, const char *name, enum phase_style style,
                                  const char *description) {
    struct record_type *type = trace_add_type(trace, name, "phase", description);
    type->phase = style;
    return type;
}

struct record_type *mps_add_gauge(struct trace *trace, const char *name, enum field_type unit,
                                  const char *description) {
    struct record_type *type = trace_add_type(trace, name, "gauge", description);
    record_type_add_field(type, "value", unit);
    return type;
}

void mps_add_total(struct trace *trace, const char *group, const char *name,
                   const char *description, uint64_t total) {
    struct record_type *type = trace_add_type(trace, name, "counter", description);
    type->group = g_strdup(group);
    const struct counter counter = {.type = type, .form = COUNTER_PLAIN, .total = total};
    g_array_append_val(trace->counters, counter);
}
