/* Figures for people: three significant digits and a unit. FIGURE_UNKNOWN is shown as "-". */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returned by value, so that `.text` can be used within the calling expression. */
struct quantity {
    char text[32];
};

/* Cuts what does not fit. */
struct quantity units_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

struct quantity units_duration(uint64_t nanoseconds);
struct quantity units_bytes(uint64_t bytes);

/* In full, with thousands set apart. */
struct quantity units_count(uint64_t count);

/* Puts + or - before it, unless `sign` is 0. */
struct quantity units_signed(struct quantity size, int64_t sign);

/* A time since the start of the trace, in the form that `dump --from` takes. */
struct quantity units_moment(uint64_t nanoseconds);

/* Only exactly none or all is shown as 0% or 100%. */
struct quantity units_percent(double fraction);

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
