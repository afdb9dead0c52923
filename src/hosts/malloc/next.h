/* The allocator that the program would have used without the adapter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

struct allocator {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
};

__attribute__((visibility("hidden"))) extern struct allocator next;

/* Fills in `next`. Returns false to an allocation that this makes itself, which must then fail. */
bool next_find(void);

/* Stores the definition that follows the adapter's in the function pointer at `function`, and
   returns its address. Both are NULL if there is none. */
void *next_named(const char *name, void *function);

/* Whether a definition comes before the adapter's, as one in the executable does. */
bool is_preempted(const char *name);

bool in_same_module(const void *left, const void *right);
