/* The functions of the host's libgc that the heap profiler wraps or asks. */
#pragma once

#include "../boehm/wrappers.h"

#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <stdatomic.h>
#include <stdint.h>

/* Those that return one new object. libgc's other allocators call these. */
#define ALLOCATORS(X)                                                                              \
    X(GC_malloc, (size_t size), (size))                                                            \
    X(GC_malloc_atomic, (size_t size), (size))                                                     \
    X(GC_malloc_uncollectable, (size_t size), (size))                                              \
    X(GC_malloc_atomic_uncollectable, (size_t size), (size))                                       \
    X(GC_malloc_ignore_off_page, (size_t size), (size))                                            \
    X(GC_malloc_atomic_ignore_off_page, (size_t size), (size))                                     \
    X(GC_memalign, (size_t alignment, size_t size), (alignment, size))                             \
    X(GC_malloc_kind, (size_t size, int kind), (size, kind))                                       \
    X(GC_malloc_kind_global, (size_t size, int kind), (size, kind))                                \
    X(GC_generic_malloc, (size_t size, int kind), (size, kind))                                    \
    X(GC_generic_malloc_ignore_off_page, (size_t size, int kind), (size, kind))                    \
    X(GC_generic_malloc_uncollectable, (size_t size, int kind), (size, kind))                      \
    X(GC_malloc_explicitly_typed, (size_t size, GC_descr layout), (size, layout))                  \
    X(GC_malloc_explicitly_typed_ignore_off_page, (size_t size, GC_descr layout), (size, layout))  \
    X(GC_calloc_explicitly_typed, (size_t count, size_t size, GC_descr layout),                    \
      (count, size, layout))                                                                       \
    X(GC_gcj_malloc, (size_t size, void *type), (size, type))                                      \
    X(GC_gcj_malloc_ignore_off_page, (size_t size, void *type), (size, type))

#define OTHER_ORIGINALS(X)                                                                         \
    X(GC_generic_malloc_many, , )                                                                  \
    X(GC_realloc, , )                                                                              \
    X(GC_free, , )                                                                                 \
    X(GC_invoke_finalizers, , )                                                                    \
    X(GC_add_roots, , )                                                                            \
    X(GC_base, , )                                                                                 \
    X(GC_size, , )                                                                                 \
    X(GC_get_kind_and_size, , )                                                                    \
    X(GC_get_all_interior_pointers, , )                                                            \
    X(GC_is_marked, , )

struct code_range {
    uintptr_t start;
    uintptr_t bytes;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member */
#define DECLARE_ORIGINAL(name, parameters, arguments) __typeof__(name) *name;

struct originals {
    ALLOCATORS(DECLARE_ORIGINAL)
    OTHER_ORIGINALS(DECLARE_ORIGINAL)
    struct code_range libgc;
    struct code_range adapter;
    atomic_bool found; /* the rest is constant from then on */
};

__attribute__((visibility("hidden"))) extern struct originals originals;

bool originals_find(void);

/* False in a process that has no libgc. */
static inline bool originals_are_there(void) {
    return __builtin_expect(originals.found, 1) || originals_find();
}

static inline bool range_holds(struct code_range range, uintptr_t address) {
    return address - range.start < range.bytes;
}
