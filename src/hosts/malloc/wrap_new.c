/* The adapter serves new and delete from malloc and free, as the C++ runtime does. That names the
   right caller, and sees allocators whose own new bypasses malloc. But a program that replaces any
   form relies on the runtime's other forms to call it, so then the adapter only passes calls on,
   and records what reaches malloc. */
#include "wrap_new.h"

#include "wrap.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/* Each row is a name, a symbol, parameters, arguments and an alignment. */
#define NEW_FORMS(X, name, symbol)                                                                 \
    X(name, symbol SIZE, (size_t size), (size), 0)                                                 \
    X(name##_nothrow, symbol SIZE NOTHROW, (size_t size, const void *tag), (size, tag), 0)         \
    X(name##_aligned, symbol SIZE ALIGNED, (size_t size, size_t unit), (size, unit), unit)         \
    X(name##_aligned_nothrow, symbol SIZE ALIGNED NOTHROW,                                         \
      (size_t size, size_t unit, const void *tag), (size, unit, tag), unit)

#define DELETE_FORMS(X, name, symbol)                                                              \
    X(name, symbol, (void *block), (block), 0)                                                     \
    X(name##_sized, symbol SIZE, (void *block, size_t size), (block, size), 0)                     \
    X(name##_nothrow, symbol NOTHROW, (void *block, const void *tag), (block, tag), 0)             \
    X(name##_aligned, symbol ALIGNED, (void *block, size_t unit), (block, unit), 0)                \
    X(name##_sized_aligned, symbol SIZE ALIGNED, (void *block, size_t size, size_t unit),          \
      (block, size, unit), 0)                                                                      \
    X(name##_aligned_nothrow, symbol ALIGNED NOTHROW, (void *block, size_t unit, const void *tag), \
      (block, unit, tag), 0)

#define EACH_NEW(X) NEW_FORMS(X, new_object, "_Znw") NEW_FORMS(X, new_array, "_Zna")
#define EACH_DELETE(X)                                                                             \
    DELETE_FORMS(X, delete_object, "_ZdlPv") DELETE_FORMS(X, delete_array, "_ZdaPv")

#define AS_NUMBER(name, ...) FORM_##name,
#define AS_SYMBOL(name, symbol, ...) symbol,

enum form { EACH_NEW(AS_NUMBER) EACH_DELETE(AS_NUMBER) FORM_COUNT };
static const char *const symbols[FORM_COUNT] = {EACH_NEW(AS_SYMBOL) EACH_DELETE(AS_SYMBOL)};

typedef void any_function(void);
static any_function *originals[FORM_COUNT];
static bool served[FORM_COUNT];

void wrap_new_prepare(void) {
    const void *runtime = dlsym(RTLD_NEXT, "_ZSt15get_new_handlerv");
    const void *allocator = dlsym(RTLD_NEXT, "malloc");
    const bool own_malloc = is_preempted("malloc");
    bool replaced = own_malloc;
    for (enum form form = 0; form < FORM_COUNT; form++) {
        const void *original = next_named(symbols[form], &originals[form]);
        served[form] = !own_malloc && (!original || in_same_module(original, allocator));
        replaced = replaced || is_preempted(symbols[form]) ||
                   !(served[form] || in_same_module(original, runtime));
    }
    for (enum form form = 0; form < FORM_COUNT; form++)
        served[form] |= !replaced;
}

/* A C program's plug-in brings a runtime that only the plug-in can see. */
__attribute__((cold)) static any_function *original_for(enum form form, const void *caller) {
    any_function *function = NULL;
    if (next_named(symbols[form], &function))
        return function;
    Dl_info module = {0};
    dladdr(caller, &module);
    const char *const places[] = {module.dli_fname, "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        void *library = places[i] ? dlopen(places[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        const void *address = library ? dlsym(library, symbols[form]) : NULL;
        if (library)
            dlclose(library);
        if (address && !in_same_module(address, symbols)) {
            memcpy(&function, &address, sizeof address);
            return function;
        }
    }
    abort(); /* as a program does that has run out of memory, and has no runtime to throw with */
}

static inline void *allocate(size_t size, size_t alignment) {
    void *block = NULL;
    if (alignment <= sizeof block)
        return next.malloc(size + !size);
    return next.posix_memalign(&block, alignment, size + !size) ? NULL : block;
}

#define ORIGINAL(name)                                                                             \
    ((__typeof__(name) *)(originals[FORM_##name]                                                   \
                              ? originals[FORM_##name]                                             \
                              : original_for(FORM_##name, __builtin_return_address(0))))

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */

/* When memory runs out, the original calls the program's handler, and throws. */
#define DEFINE_NEW(name, symbol, parameters, arguments, alignment)                                 \
    EXPORTED void *name parameters __asm__(symbol);                                                \
    void *name parameters {                                                                        \
        void *block = served[FORM_##name] ? ALLOCATE(size, allocate(size, alignment)) : NULL;      \
        return block ? block : ORIGINAL(name) arguments;                                           \
    }

#define DEFINE_DELETE(name, symbol, parameters, arguments, alignment)                              \
    EXPORTED void name parameters __asm__(symbol);                                                 \
    void name parameters {                                                                         \
        if (served[FORM_##name])                                                                   \
            wrap_free(block, NULL);                                                                \
        else                                                                                       \
            ORIGINAL(name) arguments;                                                              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)
