/* A site is the run-time half of a declaration. The linker gathers the sites of an executable or
   shared object into one section, and the library switches them by writing their states. */
#ifndef TICKMARK_DETAIL_SITE_H
#define TICKMARK_DETAIL_SITE_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

struct __attribute__((aligned(16))) tmk_site_ {
    uint32_t state; /* 0 while off; else the header of its records, or a counter's first cell */
    const char *declaration;
};

/* A record's header is its length in words, one of these variants, and its type. */
#define TMK_VARIANT_BEGIN_ 0x00000u
#define TMK_VARIANT_UNTIMED_ 0x10000u
#define TMK_VARIANT_END_ 0x20000u
#define TMK_VARIANT_NEXT_ 0x30000u

/* By the flag of a phase. */
#define TMK_PHASE_CLASS_0 "phase"
#define TMK_PHASE_CLASS_1 "pause"
#define TMK_PHASE_CLASS_2 "concurrent"

struct tmk_stream_;

struct tmk_thread_ {
    struct tmk_stream_ *stream; /* never NULL: a thread starts with one that is always busy */
    uint64_t *cells;            /* this thread's counters, or NULL before its first tick */
};

/* Any other model calls __tls_get_addr from shared objects; only glibc's dlopen accepts this one.
 */
#ifdef __GLIBC__
#define TMK_THREAD_LOCAL_ __thread __attribute__((tls_model("initial-exec")))
#else
#define TMK_THREAD_LOCAL_ __thread
#endif

TMK_API_ extern TMK_THREAD_LOCAL_ struct tmk_thread_ tmk_thread_;

/* Every source file calls these for its whole module; calls after the first do nothing. */
TMK_API_ void tmk_module_add_(struct tmk_site_ *first, struct tmk_site_ *end);
TMK_API_ void tmk_module_remove_(struct tmk_site_ *first);

#if TMK_LEVEL > 0 && !defined(TMK_BUILDING_)

/* Weak definitions of one symbol merge. `identity` and the line keep different ones apart. */
#define TMK_SITE_(site, identity, declaration)                                                     \
    extern struct tmk_site_ site __asm__("tmk_site." identity "." TMK_QUOTE_(__LINE__));           \
    __attribute__((weak, used, visibility("hidden"), section("tmk_sites"),                         \
                   aligned(16))) struct tmk_site_ site = {0, declaration};

#define TMK_STATE_(level, site)                                                                    \
    (TMK_LEVEL >= (level) ? __atomic_load_n(&(site).state, __ATOMIC_ACQUIRE) : 0u)

__attribute__((weak, visibility("hidden"))) extern struct tmk_site_
    tmk_sites_first_[] __asm__("__start_tmk_sites"),
    tmk_sites_end_[] __asm__("__stop_tmk_sites");

/* The priority puts these outside the host's own constructors and destructors. */
__attribute__((constructor(101))) static void tmk_module_loaded_(void) {
    tmk_module_add_(tmk_sites_first_, tmk_sites_end_);
}

__attribute__((destructor(101))) static void tmk_module_unloading_(void) {
    tmk_module_remove_(tmk_sites_first_);
}

#else

#define TMK_SITE_(site, identity, declaration) extern struct tmk_site_ site;
#define TMK_STATE_(level, site) (0u * sizeof(site))

#endif

/* Runs `statement`, with the site's state in `tmk_state_`, if the site is on. */
#define TMK_WHEN_ON_(level, site, statement)                                                       \
    do {                                                                                           \
        if (TMK_LEVEL >= (level)) {                                                                \
            const uint32_t tmk_state_ = TMK_STATE_(level, site);                                   \
            if (tmk_state_) {                                                                      \
                TMK_STRICT_(statement)                                                             \
            }                                                                                      \
        }                                                                                          \
    } while (0)

TMK_END_C_

#endif
