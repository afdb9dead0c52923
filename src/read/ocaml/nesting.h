/* Any of OCaml's phases is a pause if it begins outside all others. So each has two record types,
   and a reader follows the nesting to choose between them. */
#pragma once

#include "model/trace.h"

enum { NESTING_LIMIT = 256 };

struct phase_types {
    const struct record_type *outermost;
    const struct record_type *inner;
};

struct nesting {
    uint16_t open[NESTING_LIMIT];
    uint32_t depth;
};

struct phase_types phase_types_add(struct trace *trace, const char *name,
                                   enum phase_style inner_style);

/* Whether a phase that began now would be an inner one, and within the limit. */
static inline bool nesting_is_inside(const struct nesting *nesting) {
    return nesting->depth && nesting->depth < NESTING_LIMIT;
}

/* Of the newest open phase with this number, counting from 1; or 0. */
static inline uint32_t nesting_depth_of(const struct nesting *nesting, unsigned phase) {
    uint32_t depth = nesting->depth;
    while (depth && nesting->open[depth - 1] != phase) {
        depth--;
    }
    return depth;
}

/* NULL past the limit. */
static inline const struct record_type *nesting_begin(struct nesting *nesting, uint16_t phase,
                                                      const struct phase_types *types) {
    if (nesting->depth == NESTING_LIMIT) {
        return NULL;
    }
    nesting->open[nesting->depth++] = phase;
    return nesting->depth == 1 ? types->outermost : types->inner;
}

/* Closes the newest open phase with this number, and any inside it. */
static inline const struct record_type *nesting_end(struct nesting *nesting, uint16_t phase,
                                                    const struct phase_types *types) {
    for (size_t depth = nesting->depth; G_LIKELY(depth--);) {
        if (G_LIKELY(nesting->open[depth] == phase)) {
            nesting->depth = (uint32_t)depth;
            return depth ? types->inner : types->outermost;
        }
    }
    return types->outermost;
}
