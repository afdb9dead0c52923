/* The parts of Guile 3.0's structures that the adapter reads. Guile's headers publish them, but the
   adapter is built without those, and checks the layout against the free lists that it sees. */
#pragma once

#include <stdint.h>

/* The stack grows down, and this lies at each frame pointer. */
struct vm_frame {
    const void *machine_return_address;
    uintptr_t return_address; /* in bytecode */
    uintptr_t link;           /* how many slots above it the caller's frame is */
};

#define VM_SLOT_BYTES 8

struct vm {
    uintptr_t ip;
    const char *sp;
    const char *fp;
    const char *stack_limit;
    uint8_t flags[8];
    uintptr_t stack_size;
    const char *stack_bottom;
    const void *hooks[4];
    const char *stack_top;
    const void *handlers[3];
    int trace_level;
};

enum { FREE_LIST_COUNT = 16, FREE_LIST_STEP_BYTES = 16 };

struct vm_thread {
    const struct vm_thread *next;
    struct vm vm;
    const void *pending_asyncs;
    unsigned block_asyncs;
    void *free_lists[FREE_LIST_COUNT];
    void *pointerless_free_lists[FREE_LIST_COUNT];
};
