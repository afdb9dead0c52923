#include "read/collection_type.h"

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
