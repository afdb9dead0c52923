/* Allocation sites from the Scheme stacks of Guile 3.0. None of this calls Guile, which may be in
   the middle of anything, and in another host none of it does anything. All keep errno. */
#pragma once

#include <tickmark.h>

struct guile_thread;

/* The calling thread, once it is known to run Scheme. */
__attribute__((visibility("hidden"))) extern _Thread_local struct guile_thread *guile_self
    __attribute__((tls_model("initial-exec")));

void guile_find_thread(void **list, size_t bytes, int kind, void *(*base_of)(void *));
bool guile_count(struct guile_thread *thread, tmk_object_type type, uint64_t bytes, tmk_site *site);

/* Takes each call of GC_add_roots, which is how Guile's loader gives away compiled code. */
void guile_notice_roots(uintptr_t caller, const void *start);

/* Takes each call of GC_generic_malloc_many. `base_of` is GC_base. */
static inline void guile_notice_refill(void **list, size_t bytes, int kind,
                                       void *(*base_of)(void *)) {
    if (!guile_self)
        guile_find_thread(list, bytes, kind, base_of);
}

/* Counts an allocation and gives its site. Returns false if the thread is not running Scheme. */
static inline bool guile_site(tmk_object_type type, uint64_t bytes, tmk_site *site) {
    return guile_self && guile_count(guile_self, type, bytes, site);
}
