#include "present/compare/values.h"

#include <math.h>

static struct quantity size_text(long double size, enum unit unit) {
    if (unit == UNIT_FRACTION) {
        return units_percent((double)size);
    }
    const bool plain = unit == UNIT_COUNT || unit == UNIT_NUMBER;
    if (size >= FIGURE_UNKNOWN - 1 || (plain && size < 1000 && size != roundl(size))) {
        return units_format("%.4Lg", size);
    }
    const uint64_t whole = (uint64_t)roundl(size);
    return plain                ? units_count(whole)
           : unit == UNIT_BYTES ? units_bytes(whole)
                                : units_duration(whole);
}

struct quantity value_text(long double value, enum unit unit) {
    return units_signed(size_text(fabsl(value), unit), value < 0 ? -1 : 0);
}

struct quantity difference_text(long double difference, enum unit unit) {
    const struct quantity size = unit == UNIT_FRACTION
                                     ? units_format("%.1Lf pt", 100 * fabsl(difference))
                                     : size_text(fabsl(difference), unit);
    return units_signed(size, (difference > 0) - (difference < 0));
}

struct quantity exact_text(long double value, enum unit unit) {
    if (unit == UNIT_FRACTION) {
        return units_format("%.12Lg%%", 100 * value);
    }
    const char *suffix = unit == UNIT_BYTES ? " B" : unit == UNIT_NANOSECONDS ? " ns" : "";
    return units_format("%.*Lg%s", value == roundl(value) ? 20 : 15, value, suffix);
}

json_object *new_value(long double value) {
    if (value != roundl(value) || value < (long double)INT64_MIN || value > UINT64_MAX) {
        return new_real((double)value);
    }
    return value < 0 ? json_object_new_int64((int64_t)value)
                     : json_object_new_uint64((uint64_t)value);
}

void put_unit(json_object *object, enum unit unit) {
    static const char *const names[] = {[UNIT_NANOSECONDS] = "ns",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_COUNT] = "count",
                                        [UNIT_FRACTION] = "fraction",
                                        [UNIT_NUMBER] = "number"};
    put(object, "unit", new_string(names[unit]));
}
