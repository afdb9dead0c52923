#include "read/ocaml/nesting.h"

#include "read/common_types.h"

struct phase_types phase_types_add(struct trace *trace, const char *name,
                                   enum phase_style inner_style) {
    struct record_type *outermost = phase_type_add(trace, name, PHASE_PAUSE, "");
    struct record_type *inner = phase_type_add(trace, name, inner_style, "");
    return (struct phase_types){outermost, inner};
}
