/* Finds a thread's frames, and keeps them, so that the next walk need find only the new ones. */
#pragma once

#include "bounds.h"
#include "rules.h"
#include "unwind.h"

#include <string.h>

struct frame {
    uintptr_t sp;
    uintptr_t pc;
    uintptr_t bp;
    uintptr_t bp_address; /* where its callee saved bp, if it did and if `needs_bp`; else 0 */
    tmk_place place;
    bool needs_bp; /* the way to some outer frame depends on this value of bp */
    bool saves_bp;
    bool irregular; /* the step out of it cannot be checked later */
};

struct walk {
    struct frame *frames; /* the outermost first */
    size_t count;
    size_t capacity;
    size_t regular_count; /* of the outermost frames, none of which is irregular */
    bool cut_short;       /* set if a walk ends before the outermost frame */
    struct rules rules;
    struct bounds bounds;
};

static inline uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

/* Brings `frames` up to date, and returns how many of the outermost are as they were. */
size_t walk_from(struct walk *walk, const struct unwind_origin *origin);

/* Doubles `capacity`. False if memory has run out, or at 4 million frames. */
bool walk_grow(struct walk *walk);

static inline void walk_forget(struct walk *walk) { walk->count = walk->regular_count = 0; }
