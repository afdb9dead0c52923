#include "read/ocaml/nesting.h"

struct phase_types phase_types_add(struct trace *trace, const char *name,
                                   enum phase_style inner_style) {
    struct record_type *outermost = trace_add_type(trace, name, "phase", "");
    struct record_type *inner = trace_add_type(trace, name, "phase", "");
    outermost->phase = PHASE_PAUSE;
    inner->phase = inner_style;
    return (struct phase_types){outermost, inner};
}
