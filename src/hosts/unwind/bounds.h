/* What a walk may read. Unwind tables can be wrong, so no address that they give is trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The part of a thread's own stack that is known to exist. It lasts as long as the thread. */
struct bounds {
    uintptr_t low;
    uintptr_t top;
    uintptr_t floor;       /* anything below is on another stack */
    uintptr_t probed_page; /* outside them, and readable during this walk */
};

/* For the calling thread. */
void bounds_init(struct bounds *bounds);

/* Takes in `sp`, if it is on the thread's own stack. */
void bounds_extend(struct bounds *bounds, uintptr_t sp);

static inline bool bounds_hold(const struct bounds *bounds, uintptr_t address) {
    return address >= bounds->low && address <= bounds->top - sizeof(uintptr_t);
}

/* Reads a word anywhere. Outside the bounds, it asks the system first. */
bool bounds_read(struct bounds *bounds, uintptr_t address, uintptr_t *word);
