#include "present/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t powers_of_ten[] = {1,
                                         10,
                                         100,
                                         1000,
                                         10000,
                                         100000,
                                         1000000,
                                         10000000,
                                         100000000,
                                         1000000000,
                                         10000000000,
                                         100000000000,
                                         1000000000000,
                                         10000000000000,
                                         100000000000000,
                                         1000000000000000,
                                         10000000000000000,
                                         100000000000000000};

static char *write_with_printf(char *out, double value) {
    int precision = DBL_DIG;
    int length = 0;
    do {
        length = snprintf(out, DIGITS_ROOM, "%.*g", precision, value);
    } while (precision++ < DBL_DECIMAL_DIG && strtod(out, NULL) != value);
    return strpbrk(out, ".e") ? out + length : g_stpcpy(out + length, ".0");
}

/* Writes a point and `places`, which are scaled by `power` of ten, less their last zeros. */
static char *write_places(char *out, uint64_t places, uint64_t power) {
    char *end = digits_write_unsigned(out, power + places);
    *out = '.';
    while (end[-1] == '0' && end[-2] != '.') {
        end--;
    }
    return end;
}

/* What write_with_printf gives, in exact integers. The range keeps `power` within 64 bits. */
static char *write_moderate(char *out, double size) {
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    const uint64_t hidden_bit = UINT64_C(1) << (DBL_MANT_DIG - 1);
    const uint64_t mantissa = hidden_bit | (bits & (hidden_bit - 1));
    const unsigned shift = DBL_MAX_EXP + DBL_MANT_DIG - 2 - (unsigned)(bits / hidden_bit);
    const uint64_t one = UINT64_C(1) << shift;
    char *point = digits_write_unsigned(out, mantissa >> shift);

    const ptrdiff_t whole_digits = size >= 1 ? point - out : -(size < 0.1) - (size < 0.01);
    uint64_t power = powers_of_ten[DBL_DIG - whole_digits];
    for (int precision = DBL_DIG;; precision++, power *= 10) {
        __extension__ unsigned __int128 scaled = mantissa & (one - 1);
        scaled = scaled * power + one / 2;
        /* It reads back the same if rounding moved it by less than half of its last bit. */
        const uint64_t rest = (uint64_t)scaled & (one - 1);
        const uint64_t moved = MAX(rest, one / 2) - MIN(rest, one / 2);
        if (2 * moved < power || precision == DBL_DECIMAL_DIG) {
            return write_places(point, (uint64_t)(scaled >> shift), power);
        }
    }
}

char *digits_write_real(char *out, double value) {
    const double size = fabs(value);
    *out = '-';
    char *start = out + (signbit(value) != 0);
    if (size >= 1e-3 && size < 1e14) {
        return write_moderate(start, size);
    }
    /* Division rounds just as reading a decimal does, so this test proves eight places enough. */
    const uint64_t scaled = size < 1 ? (uint64_t)(size * EIGHT_DIGITS + 0.5) : 0;
    if ((double)scaled / EIGHT_DIGITS != size) {
        return write_with_printf(out, value);
    }
    *start = '0';
    return write_places(start + 1, scaled, EIGHT_DIGITS);
}
