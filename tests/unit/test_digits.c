/* The quick number printers, against the C library. */
#include "present/digits.h"
#include "unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void check_integer(uint64_t value) {
    char expected[4 * DIGITS_ROOM];
    char found[4 * DIGITS_ROOM];
    g_snprintf(expected, sizeof expected, "%" PRIu64 " %" PRId64 " %" PRIx64, value, (int64_t)value,
               value);
    char *out = g_stpcpy(digits_write_unsigned(found, value), " ");
    out = g_stpcpy(digits_write_signed(out, (int64_t)value), " ");
    *digits_write_hexadecimal(out, value) = '\0';
    assert_string_equal(found, expected);
}

static void check_real(double value) {
    char text[DIGITS_ROOM];
    *digits_write_real(text, value) = '\0';
    double read = strtod(text, NULL);
    assert_memory_equal(&read, &value, sizeof value);
    assert_non_null(strpbrk(text, ".e"));
}

TEST(integers_match_printf) {
    for (uint64_t value = 0; value < 10000; value++) {
        check_integer(value);
        check_integer(value * 10001);
        check_integer(-value);
    }
    for (uint64_t power = 1, step = 0; step < 64; step++, power *= 10) {
        check_integer(power);
        check_integer(power - 1);
        check_integer(UINT64_C(1) << step);
        check_integer(UINT64_C(0xfedcba9876543210) >> step);
    }
}

TEST(reals_read_back_the_same) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    check_real(-0.0);
    for (int round = 0; round < 20000; round++) {
        check_real(
            ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -1074, 1023)));
        check_real((int32_t)g_rand_int(random) / pow(10, round % 12));
    }
}

TEST(moderate_reals_are_no_longer_than_printf_makes_them) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 60000; round++) {
        const double power = round % 2 ? pow(10, round % 17 - 3) : ldexp(1, round % 55 - 9);
        const double values[] = {g_rand_double_range(random, 1, 10) * power, nextafter(power, 0),
                                 power, nextafter(power, INFINITY), round / 100.0};
        const double value = values[round < 10000 ? round / 7 % 5 : 0];
        char expected[DIGITS_ROOM];
        int precision = 15;
        do {
            g_snprintf(expected, sizeof expected, "%.*g", precision++, value);
        } while (strtod(expected, NULL) != value);
        char found[DIGITS_ROOM];
        *digits_write_real(found, value) = '\0';
        check_real(value);
        assert_in_range(strlen(found), 3, strlen(expected) + (strpbrk(expected, ".e") ? 0 : 2));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(reals_read_back_the_same),
        cmocka_unit_test(moderate_reals_are_no_longer_than_printf_makes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
