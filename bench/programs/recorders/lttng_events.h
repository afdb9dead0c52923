/* The benchmark's events, as LTTng-UST declares them. LTTng includes this file many times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER heap
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "recorders/lttng_events.h"

#if !defined(LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_EVENTS_H

#include <lttng/tracepoint.h>
#include <stdint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(heap, allocate,
    LTTNG_UST_TP_ARGS(uint64_t, pool, uint64_t, base, uint64_t, size),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uint64_t, pool, pool)
                        lttng_ust_field_integer_hex(uint64_t, base, base)
                        lttng_ust_field_integer(uint64_t, size, size)))

LTTNG_UST_TRACEPOINT_EVENT(heap, release,
    LTTNG_UST_TP_ARGS(uint64_t, pool, uint64_t, base),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uint64_t, pool, pool)
                        lttng_ust_field_integer_hex(uint64_t, base, base)))

LTTNG_UST_TRACEPOINT_EVENT(heap, copy,
    LTTNG_UST_TP_ARGS(uint64_t, from, uint64_t, to, uint64_t, size, uint32_t, age,
                      uint8_t, promoted),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uint64_t, from, from)
                        lttng_ust_field_integer_hex(uint64_t, to, to)
                        lttng_ust_field_integer(uint64_t, size, size)
                        lttng_ust_field_integer(uint32_t, age, age)
                        lttng_ust_field_integer(uint8_t, promoted, promoted)))

LTTNG_UST_TRACEPOINT_EVENT(heap, safepoint, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())

LTTNG_UST_TRACEPOINT_EVENT(heap, occupancy,
    LTTNG_UST_TP_ARGS(uint32_t, pool, double, share),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, pool, pool)
                        lttng_ust_field_float(double, share, share)))

LTTNG_UST_TRACEPOINT_EVENT(heap, resize,
    LTTNG_UST_TP_ARGS(const char *, reason, int64_t, change),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_string(reason, reason)
                        lttng_ust_field_integer(int64_t, change, change)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
