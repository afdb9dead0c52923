/* Allocation sites from native stacks, for adapters. The unwinder reports each thread's frames to
   the call tree, so an adapter that uses it reports no calls of its own. */
#pragma once

#include <tickmark.h>

/* A frame's registers. Only `pc` is set on processors other than x86-64. */
struct unwind_origin {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t bp;
};

/* The frame that called the function in which this stands. */
#ifdef __x86_64__
#define UNWIND_CALLER                                                                              \
    ((struct unwind_origin){(uintptr_t)__builtin_return_address(0),                                \
                            (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t),         \
                            *(const uintptr_t *)__builtin_frame_address(0)})
#else
#define UNWIND_CALLER ((struct unwind_origin){.pc = (uintptr_t)__builtin_return_address(0)})
#endif

/* Counts an allocation by `caller`, which is on this thread's stack, and gives its site. Keeps
   errno. A thread must not call it again before it returns, and its first call may use malloc. */
tmk_site unwind_site(const struct unwind_origin *caller, tmk_object_type type, uint64_t bytes);

/* Call this when a library may have been unloaded, before another can take its addresses. */
void unwind_check_modules(void);

/* The stack that living threads have been seen to use, each at its deepest. */
uint64_t unwind_stack_bytes(void);

/* The memory that the unwinder holds. */
uint64_t unwind_own_bytes(void);
