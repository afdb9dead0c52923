/* Typed events and gauges. */
#ifndef TICKMARK_EVENTS_H
#define TICKMARK_EVENTS_H

#include <tickmark/detail/emit.h>

/* TMK_EVENT(name, kind, "description", (type, field)...) declares an event of 0 to 16 fields.

       type           argument
       u32 u64 i64    an integer
       f64 bool       double, bool
       bytes          a size
       ptr addr       const void *, uintptr_t; shown by its label if it has one
       str            a NUL-terminated string or NULL, copied
       chars          tmk_chars(pointer, length), copied
       interned       a result of tmk_intern
       enum(a, b, c)  0, 1 or 2, shown as a, b or c

   A copied string is cut at TMK_STRING_LIMIT bytes, and the cut is marked. */
#define TMK_EVENT(name, kind, ...)                                                                 \
    TMK_DECLARE_EVENT_(tmk_site_##name, "event", #name, #kind, __VA_ARGS__)

/* TMK_EMIT(name, arguments...) records an event. Arguments are evaluated once, or not at all while
   the site is off. Until a buffer fills, an event without copied strings makes no call. */
#define TMK_EMIT(...) TMK_EMIT_FROM_(1, tmk_site_##__VA_ARGS__, tmk_stamp_(tmk_state_, true))

/* Skips the clock. The event keeps its order, and takes the time of the thread's record before. */
#define TMK_EMIT_UNTIMED(...)                                                                      \
    TMK_EMIT_FROM_(1, tmk_site_##__VA_ARGS__, tmk_stamp_(tmk_state_, false))

/* For the hottest paths: exists only at TMK_LEVEL 2. */
#define TMK_EMIT_CRITICAL(...)                                                                     \
    TMK_EMIT_FROM_(2, tmk_site_##__VA_ARGS__, tmk_stamp_(tmk_state_, true))

/* Whether sites of this event, phase, gauge or counter are on. Guards costly arguments. */
#define TMK_ENABLED(name) (TMK_STATE_(1, tmk_site_##name) != 0)

/* Declares a value that is sampled over time, of type u32, u64, i64, f64, bool or bytes. Its kind
   is `gauge`. */
#define TMK_GAUGE(name, type, description)                                                         \
    TMK_DECLARE_EVENT_(tmk_site_##name, "gauge", #name, "gauge", description, (type, value))       \
    TMK_CHECK_GAUGE_(tmk_site_##name, type)

/* Samples a gauge. */
#define TMK_SET(name, ...)                                                                         \
    do {                                                                                           \
        (void)tmk_site_##name##_is_gauge_;                                                         \
        TMK_EMIT_FROM_(1, tmk_site_##name, __VA_ARGS__, tmk_stamp_(tmk_state_, true));             \
    } while (0)

#endif
