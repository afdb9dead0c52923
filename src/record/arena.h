/* Memory that is never freed. The recorder cannot call malloc: its host may be malloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Processors fetch cache lines in pairs. */
#define APART 128

struct arena {
    struct block *block;
    bool wiped_on_fork;
};

/* Zeros, or NULL. `alignment` is a power of two. */
void *tmk_arena_take(struct arena *arena, size_t bytes, size_t alignment);

/* The same, from an arena that forked children inherit. */
void *tmk_allocate(size_t bytes);
/* The same, on cache lines of its own. */
void *tmk_allocate_apart(size_t bytes);
