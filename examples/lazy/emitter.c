#include "emitter.h"

#include "fail.h"

#include <stdlib.h>
#include <string.h>

struct instruction *emit(struct emitter *out, const struct syntax *at, enum operation operation,
                         int operand) {
    struct shape *shape = out->shape;
    shape->code = or_fail(reallocarray(shape->code, out->length + 1, sizeof *shape->code));
    shape->code[out->length] = (struct instruction){
        .operation = operation,
        .operand = operand,
        .line = at->line,
        .place = tmk_place_in_source(shape->name, source_path, at->line),
        .owner = shape->counters,
    };
    return &shape->code[out->length++];
}

int emit_jump(struct emitter *out, const struct syntax *at, enum operation operation,
              const struct shape *shape) {
    emit(out, at, operation, 0)->shape = shape;
    return out->length - 1;
}

void land(struct emitter *out, int jump) {
    out->shape->code[jump].operand = out->length - jump - 1;
}

void set_top_slot(struct emitter *out, const struct syntax *at, int depth, const char *name) {
    if (depth >= SLOT_LIMIT) {
        fail(at->line, "a function holds at most %d values at once", SLOT_LIMIT);
    }
    out->names[depth] = name;
    out->depth = depth + 1;
}

void add_slots(struct emitter *out, const struct syntax *first) {
    for (const struct syntax *name = first; name; name = name->next) {
        set_top_slot(out, name, out->depth, syntax_word(name));
    }
}

int find_slot(const struct emitter *out, const char *name) {
    int slot = out->depth - 1;
    while (slot >= 0 && !(out->names[slot] && strcmp(out->names[slot], name) == 0)) {
        slot--;
    }
    return slot;
}
