#include "read/common_types.h"

struct record_type *phase_type_add(struct trace *trace, const char *name, enum phase_style style,
                                   const char *description) {
    struct record_type *type = trace_add_type(trace, name, "phase", description);
    type->phase = style;
    return type;
}

struct record_type *gauge_type_add(struct trace *trace, const char *name, enum field_type unit,
                                   const char *description) {
    struct record_type *type = trace_add_type(trace, name, "gauge", description);
    record_type_add_field(type, "value", unit);
    return type;
}

struct record_type *collection_type_add(struct trace *trace, const char *description) {
    static const char *const sizes[] = {"heap_bytes", "live_bytes", "allocated_bytes",
                                        "copied_bytes", "promoted_bytes"};

    struct record_type *type = trace_add_type(trace, "collection", "collection", description);
    record_type_add_field(type, "reason", FIELD_TEXT);
    record_type_add_field(type, "generation", FIELD_UNSIGNED);
    for (size_t index = 0; index < G_N_ELEMENTS(sizes); index++) {
        record_type_add_field(type, sizes[index], FIELD_BYTES);
    }
    return type;
}

struct record_type *snapshot_type_add(struct trace *trace, const char *rows_name,
                                      const char *description) {
    struct record_type *type = trace_add_type(trace, "snapshot", "heap", description);
    record_type_add_field(type, "label", FIELD_TEXT);
    record_type_add_field(type, "live_bytes", FIELD_BYTES);
    record_type_add_field(type, "live_blocks", FIELD_UNSIGNED);
    record_type_add_field(type, rows_name, FIELD_ROWS);
    return type;
}
