/* Builds the code of one function or thunk, and follows what its frame will hold. */
#pragma once

#include "program.h"
#include "syntax.h"

struct emitter {
    struct shape *shape;
    const struct shape *global;    /* the definition that this is part of */
    int length;                    /* of the code so far */
    int depth;                     /* of the frame at this point */
    const char *names[SLOT_LIMIT]; /* of its slots; NULL for an intermediate result */
};

/* The instruction stays where it is only until the next is emitted. */
struct instruction *emit(struct emitter *out, const struct syntax *at, enum operation operation,
                         int operand);

/* Emits a jump, to be aimed at a later instruction by `land`. `shape` is for OP_MATCH. */
int emit_jump(struct emitter *out, const struct syntax *at, enum operation operation,
              const struct shape *shape);
void land(struct emitter *out, int jump);

/* Notes that the frame is cut to `depth` slots, and gains one. `name` may be NULL. */
void set_top_slot(struct emitter *out, const struct syntax *at, int depth, const char *name);

/* Adds a slot for each of a run of names. */
void add_slots(struct emitter *out, const struct syntax *first);

/* The innermost slot of that name, or -1. */
int find_slot(const struct emitter *out, const char *name);
