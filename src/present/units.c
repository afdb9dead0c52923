#include "present/units.h"

#include "model/record.h"

#include <inttypes.h>

struct quantity units_format(const char *format, ...) {
    struct quantity result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static struct quantity scale(uint64_t value, double step, const char *const *units) {
    if (value == FIGURE_UNKNOWN) {
        return units_format("-");
    }
    double scaled = (double)value;
    size_t unit = 0;
    for (; scaled >= step - 0.5 && units[unit + 1]; unit++) {
        scaled /= step;
    }
    int places = unit == 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    return units_format("%.*f %s", places, scaled, units[unit]);
}

struct quantity units_duration(uint64_t nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return scale(nanoseconds, 1000, units);
}

struct quantity units_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    return scale(bytes, 1024, units);
}

struct quantity units_count(uint64_t count) {
    if (count == FIGURE_UNKNOWN) {
        return units_format("-");
    }
    struct quantity digits = units_format("%" PRIu64, count);
    struct quantity result = {0};
    char *out = result.text;
    for (size_t index = 0, length = strlen(digits.text); index < length; index++) {
        if (index && (length - index) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits.text[index];
    }
    return result;
}

struct quantity units_signed(struct quantity size, int64_t sign) {
    return units_format("%s%s", sign < 0 ? "-" : sign > 0 ? "+" : "", size.text);
}

struct quantity units_moment(uint64_t nanoseconds) {
    uint64_t microseconds = nanoseconds / 1000;
    return units_format("%" PRIu64 ".%06" PRIu64 " s", microseconds / 1000000,
                        microseconds % 1000000);
}

struct quantity units_percent(double fraction) {
    if (fraction > 0 && fraction < 0.0005) {
        return units_format("<0.1%%");
    }
    if (fraction >= 0.9995 && fraction < 1) {
        return units_format(">99.9%%");
    }
    return units_format("%.1f%%", 100 * fraction);
}
