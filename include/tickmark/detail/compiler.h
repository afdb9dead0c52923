/* What the other headers need from the compiler and the preprocessor. */
#ifndef TICKMARK_DETAIL_COMPILER_H
#define TICKMARK_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef TMK_LEVEL
#define TMK_LEVEL 1
#endif

#if TMK_LEVEL < 0 || TMK_LEVEL > 2
#error "TMK_LEVEL must be 0, 1 or 2"
#endif
#if TMK_LEVEL > 0 && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tickmark records on little-endian machines only: build with TMK_LEVEL=0"
#endif

/* The longest string that a trace holds, in bytes. */
#define TMK_STRING_LIMIT 4096

/* The static library hides its symbols, so that it never mixes with a shared copy. */
#ifdef TMK_BUILDING_STATIC_
#define TMK_API_ __attribute__((visibility("hidden")))
#else
#define TMK_API_ __attribute__((visibility("default")))
#endif

/* Unlike `static inline`, this may be called from a host's own C99 `inline` functions. */
#define TMK_INLINE_                                                                                \
    extern __inline__ __attribute__((gnu_inline, always_inline, no_instrument_function))

/* Keeps a call out of the way of the host's code, without having its callee compiled for size. */
#ifdef TMK_BUILDING_
#define TMK_RARE_
#else
#define TMK_RARE_ __attribute__((cold))
#endif

#define TMK_LIKELY_(condition) __builtin_expect(!!(condition), 1)

#ifdef __cplusplus
#define TMK_BEGIN_C_ extern "C" {
#define TMK_END_C_ }
#define TMK_STATIC_ASSERT_ static_assert
#define TMK_STRICT_(statement) statement;
#else
#define TMK_BEGIN_C_
#define TMK_END_C_
#define TMK_STATIC_ASSERT_ _Static_assert
/* C only warns of a pointer that is passed for a number. */
#define TMK_STRICT_(statement)                                                                     \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic error \"-Wint-conversion\"")                                           \
    statement; /* NOLINT(bugprone-macro-parentheses) */                                            \
    _Pragma("GCC diagnostic pop")
#endif

/* Type-check a call, and leave nothing of it even without optimisation. */
#define TMK_NEVER_(call) (0 ? (call) : (void)0)
#ifdef __cplusplus
/* This may initialise a variable outside any function, which a statement may not. */
extern "C++" template <typename type>
__attribute__((always_inline, no_instrument_function)) inline type tmk_zero_() {
    return type();
}
#define TMK_NEVER_VALUE_(type, call) (TMK_NEVER_((void)(call)), tmk_zero_<type>())
#else
#define TMK_NEVER_VALUE_(type, call)                                                               \
    __extension__({                                                                                \
        TMK_NEVER_((void)(call));                                                                  \
        (type){0};                                                                                 \
    })
#endif

#define TMK_JOIN_(left, right) TMK_JOIN_NOW_(left, right)
#define TMK_JOIN_NOW_(left, right) left##right
#define TMK_QUOTE_(...) TMK_QUOTE_NOW_(__VA_ARGS__)
#define TMK_QUOTE_NOW_(...) #__VA_ARGS__

#endif
