/* Percentiles against a sorted copy of the values. */
#include "analyse/distribution.h"
#include "unit.h"

#include <glib.h>
#include <stdlib.h>

static int compare(const void *left_pointer, const void *right_pointer) {
    uint64_t left = *(const uint64_t *)left_pointer;
    uint64_t right = *(const uint64_t *)right_pointer;
    return (left > right) - (left < right);
}

/* Adds `count` values of up to `bits` bits, half directly and half by a merge. */
static void check(size_t count, int bits, bool coarsen_half, bool exact) {
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)count);
    g_autofree uint64_t *values = g_new(uint64_t, count);
    struct distribution halves[2] = {0};
    for (size_t index = 0; index < count; index++) {
        uint64_t upper = g_rand_int(random);
        values[index] = upper << 32 | g_rand_int(random);
        values[index] >>= 63 - g_rand_int_range(random, 0, bits);
        distribution_add(&halves[index % 2], values[index]);
    }
    if (coarsen_half) {
        distribution_coarsen(&halves[1]);
    }
    distribution_merge(&halves[0], &halves[1]);
    qsort(values, count, sizeof *values, compare);

    assert_int_equal(distribution_is_exact(halves), exact);
    assert_int_equal(halves->count, count);
    assert_int_equal(halves->max, values[count - 1]);
    const unsigned points[] = {1, 250, 500, 900, 990, 999, 1000};
    for (size_t point = 0; point < G_N_ELEMENTS(points); point++) {
        size_t rank = 1;
        while (rank * 1000 < count * points[point]) {
            rank++;
        }
        uint64_t expected = values[rank - 1];
        uint64_t found = distribution_percentile(halves, points[point]);
        assert_true(MAX(found, expected) - MIN(found, expected) <= (exact ? 0 : expected / 250));
    }
    distribution_clear(&halves[0]);
    distribution_clear(&halves[1]);
}

TEST(small_sets_are_exact) {
    for (int count = 1; count <= 128; count++) {
        check((size_t)count, count % 64 + 1, false, true);
    }
}

TEST(small_and_large_values_mix) {
    for (int bits = 1; bits <= 64; bits += 9) {
        check(100000, bits, false, true);
    }
}

TEST(exact_up_to_the_limit) { check(DISTRIBUTION_EXACT_LIMIT, 34, false, true); }

TEST(close_past_the_limit) { check(DISTRIBUTION_EXACT_LIMIT + 1, 34, false, false); }

TEST(bins_cover_every_magnitude) {
    for (int bits = 1; bits <= 64; bits++) {
        check(2000, bits, true, false);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_sets_are_exact),       cmocka_unit_test(small_and_large_values_mix),
        cmocka_unit_test(exact_up_to_the_limit),      cmocka_unit_test(close_past_the_limit),
        cmocka_unit_test(bins_cover_every_magnitude),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
