/* Lua does not tell its allocator which coroutine runs. */
#pragma once

#include "internals.h"

/* Lua allows no deeper nesting of resumes. */
enum { CHAIN_LIMIT = 200 };

struct coroutines {
    const struct thread *main;
    uintptr_t *slots; /* a hash set of the others */
    size_t capacity;
    size_t count;
};

/* The main thread, then the coroutine that it has resumed, and so on to the one that runs. */
struct chain {
    size_t count;
    const struct thread *threads[CHAIN_LIMIT];
};

/* Returns false if memory has run out. */
bool tmk_lua_coroutines_add(struct coroutines *all, uintptr_t thread);
/* Ignores an address that is not there. */
void tmk_lua_coroutines_remove(struct coroutines *all, uintptr_t thread);

/* `moving_bytes` is the size of the block that is being reallocated, or 0. The chain is empty if
   that is one of its stacks, and cannot be read. */
void tmk_lua_chain_find(const struct coroutines *all, const uintptr_t *frame, size_t moving_bytes,
                        struct chain *chain);
