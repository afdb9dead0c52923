/* The wrappers that see each allocation. libgc calls its own allocators through them too, and so
   does what it calls back, such as a finaliser. Only the first kind of call is nested. */
#include "../guile/guile.h"
#include "../unwind/unwind.h"
#include "originals.h"
#include "shadow.h"
#include "singles.h"

#include <dlfcn.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))
#define FRAME ((uintptr_t)__builtin_frame_address(0))

/* libgc's numbers for kinds of object. It gives later ones to the host. */
enum { KIND_UNCOLLECTABLE = 2, KIND_ATOMIC_UNCOLLECTABLE, KIND_OTHER };

static tmk_object_type types[KIND_OTHER + 1];

/* The frame of the wrapper under way, or 0. A longjmp, as from a handler for lack of memory, leaves
   it set until the host's next call. */
static _Thread_local uintptr_t wrapper_frame __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void name_types(void) {
    types[GC_I_PTRFREE] = tmk_object_type_named("atomic");
    types[GC_I_NORMAL] = tmk_object_type_named("normal");
    types[KIND_UNCOLLECTABLE] = tmk_object_type_named("uncollectable");
    types[KIND_ATOMIC_UNCOLLECTABLE] = tmk_object_type_named("atomic uncollectable");
    types[KIND_OTHER] = tmk_object_type_named("other kind");
}

/* After a tail call inside libgc, the caller seems to be the wrapper. */
static inline bool is_nested(uintptr_t caller, uintptr_t frame) {
    return wrapper_frame > frame &&
           (range_holds(originals.libgc, caller) || range_holds(originals.adapter, caller));
}

__attribute__((always_inline)) static inline void note(void *object, int kind, size_t bytes,
                                                       const struct unwind_origin *caller) {
    const tmk_object_type type = types[kind < KIND_OTHER ? kind : KIND_OTHER];
    tmk_site site;
    if (!guile_site(type, bytes, &site))
        site = unwind_site(caller, type, bytes);
    TMK_ALLOCATION(bytes);
    shadow_note((uintptr_t)object, site);
}

/* `result` may be NULL, point inside its object, or come from a handler for lack of memory. */
static void note_result(void *result, const struct unwind_origin *caller) {
    void *object = originals.GC_base(result);
    if (object) {
        size_t bytes;
        const int kind = originals.GC_get_kind_and_size(object, &bytes);
        note(object, kind, bytes, caller);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define DEFINE_ALLOCATOR(name, parameters, arguments)                                              \
    EXPORTED void *name parameters {                                                               \
        if (!originals_are_there())                                                                \
            return NULL;                                                                           \
        if (is_nested(CALLER, FRAME))                                                              \
            return originals.name arguments;                                                       \
        wrapper_frame = FRAME;                                                                     \
        void *result = originals.name arguments;                                                   \
        wrapper_frame = 0;                                                                         \
        note_result(result, &UNWIND_CALLER);                                                       \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ALLOCATORS(DEFINE_ALLOCATOR)

/* A host with free lists of its own refills them here. It gets a list of one, as libgc itself gives
   in some modes, and so comes back for each object. */
EXPORTED void GC_generic_malloc_many(size_t bytes, int kind, void **list) {
    if (!originals_are_there()) {
        *list = NULL;
        return;
    }
    if (is_nested(CALLER, FRAME)) {
        originals.GC_generic_malloc_many(bytes, kind, list);
        return;
    }
    guile_notice_refill(list, bytes, kind, originals.GC_base);
    wrapper_frame = FRAME;
    void *object = singles_take(bytes, kind);
    wrapper_frame = 0;
    if (object && bytes <= TINY_BYTES)
        note(object, kind, bytes, &UNWIND_CALLER);
    else
        note_result(object, &UNWIND_CALLER);
    *list = object;
}

/* An object that keeps its place and its size is no new allocation. One that moves is freed by
   libgc, through GC_free. */
EXPORTED void *GC_realloc(void *old, size_t size) {
    if (!originals_are_there())
        return NULL;
    const size_t old_bytes = old ? originals.GC_size(old) : 0;
    wrapper_frame = FRAME;
    void *result = originals.GC_realloc(old, size);
    wrapper_frame = 0;
    if (result && (result != old || originals.GC_size(result) != old_bytes))
        note_result(result, &UNWIND_CALLER);
    return result;
}

EXPORTED void GC_free(void *object) {
    shadow_forget((uintptr_t)object);
    if (originals_are_there())
        originals.GC_free(object);
}

/* Finalisers run inside allocations, but are the host's code. */
EXPORTED int GC_invoke_finalizers(void) {
    const uintptr_t outer = wrapper_frame;
    wrapper_frame = 0;
    const int count = originals_are_there() ? originals.GC_invoke_finalizers() : 0;
    wrapper_frame = outer;
    return count;
}

EXPORTED void GC_add_roots(void *start, void *end) {
    if (!originals_are_there())
        return;
    guile_notice_roots(CALLER, start);
    originals.GC_add_roots(start, end);
}

/* Another library may come to lie where this one did. */
EXPORTED int dlclose(void *handle) {
    __typeof__(dlclose) *next;
    LOOK_UP(next, RTLD_NEXT, "dlclose");
    const int result = next(handle);
    unwind_check_modules();
    return result;
}
