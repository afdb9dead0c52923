/* Arithmetic on figures that a trace may not give. */
#pragma once

#include "model/profile.h"
#include "model/record.h"

/* Sticks just below FIGURE_UNKNOWN rather than wrapping round to a small, believable number. */
static inline uint64_t saturating_add(uint64_t left, uint64_t right) {
    uint64_t sum = left + right;
    return sum < left || sum == FIGURE_UNKNOWN ? FIGURE_UNKNOWN - 1 : sum;
}

static inline void usage_add(struct usage *sum, struct usage part) {
    sum->bytes = saturating_add(sum->bytes, part.bytes);
    sum->blocks = saturating_add(sum->blocks, part.blocks);
}

/* Unknown if either operand is. */
static inline uint64_t figure_add_whole(uint64_t left, uint64_t right) {
    return MAX(left, right) == FIGURE_UNKNOWN ? FIGURE_UNKNOWN : saturating_add(left, right);
}

/* These pass over an unknown operand. */
static inline uint64_t figure_add(uint64_t left, uint64_t right) {
    bool known = left != FIGURE_UNKNOWN && right != FIGURE_UNKNOWN;
    return known ? saturating_add(left, right) : MIN(left, right);
}

static inline uint64_t figure_max(uint64_t left, uint64_t right) {
    bool known = left != FIGURE_UNKNOWN && right != FIGURE_UNKNOWN;
    return known ? MAX(left, right) : MIN(left, right);
}
