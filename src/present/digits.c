#include "present/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *write_with_printf(char *out, double value) {
    int precision = DBL_DIG;
    int length = 0;
    do {
        length = snprintf(out, DIGITS_ROOM, "%.*g", precision, value);
    } while (precision++ < DBL_DECIMAL_DIG && strtod(out, NULL) != value);
    return strpbrk(out, ".e") ? out + length : g_stpcpy(out + length, ".0");
}

char *digits_write_real(char *out, double value) {
    /* Division rounds just as reading a decimal does, so this test proves eight places enough. */
    double size = fabs(value);
    uint64_t scaled = size < 1e7 ? (uint64_t)(size * EIGHT_DIGITS + 0.5) : 0;
    if ((double)scaled / EIGHT_DIGITS != size) {
        return write_with_printf(out, value);
    }
    if (signbit(value)) {
        *out++ = '-';
    }
    out = digits_write_unsigned(out, scaled / EIGHT_DIGITS);
    *out++ = '.';
    out = digits_write_eight(out, scaled % EIGHT_DIGITS);
    while (out[-1] == '0' && out[-2] != '.') {
        out--;
    }
    return out;
}
