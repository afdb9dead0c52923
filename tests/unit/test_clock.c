#include "unit.h"

#include "read/tmk/clock.h"

/* The clock of these tests ticks three times a nanosecond. */
#define START_TICKS UINT64_C(0x123456789abcde)
#define START_NS UINT64_C(5000000000)
#define MS UINT64_C(1000000)

static uint64_t ticks_at(uint64_t time_ns) { return START_TICKS + 3 * time_ns; }

static GArray *pairs_every(uint64_t step_ns, uint32_t count) {
    GArray *pairs = g_array_new(false, false, sizeof(struct clock_pair));
    for (uint64_t index = 0; index < count; index++) {
        const uint64_t jitter_ns = index * 37 % 50;
        struct clock_pair pair = {ticks_at(index * step_ns),
                                  START_NS + index * step_ns + jitter_ns};
        g_array_append_val(pairs, pair);
    }
    return pairs;
}

static void assert_true_to(GArray *pairs, uint64_t last_ns, uint64_t tolerance_ns) {
    struct clock clock;
    clock_init(&clock, START_TICKS, pairs);
    for (uint64_t time_ns = last_ns / 997; time_ns < last_ns; time_ns += last_ns / 997) {
        const uint64_t found = clock_time(&clock, ticks_at(time_ns));
        assert_in_range(found + tolerance_ns, time_ns, time_ns + 2 * tolerance_ns);
        assert_in_range(clock_time(&clock, ticks_at(time_ns + 10000)) - found, 9999, 10001);
    }
    clock_clear(&clock);
}

TEST(close_pairs_do_not_bend_short_spans) {
    g_autoptr(GArray) pairs = pairs_every(2000, 50000);
    assert_true_to(pairs, 100 * MS, 60);
}

TEST(days_between_pairs_lose_no_precision) {
    g_autoptr(GArray) pairs = pairs_every(MS * 1000 * 3600 * 24, 3);
    assert_true_to(pairs, MS * 1000 * 3600 * 48, 60);
}

TEST(one_bad_pair_spoils_nothing) {
    const int64_t errors_ns[] = {2 * MS, -2 * (int64_t)MS, -300 * (int64_t)MS, INT64_C(1) << 60};
    for (uint32_t bad = 1; bad < 8; bad++) {
        for (size_t error = 0; error < G_N_ELEMENTS(errors_ns); error++) {
            g_autoptr(GArray) pairs = pairs_every(100 * MS, 8);
            g_array_index(pairs, struct clock_pair, bad).nanoseconds += (uint64_t)errors_ns[error];
            assert_true_to(pairs, 800 * MS, 200);
        }
    }
}

TEST(a_change_of_rate_is_followed) {
    g_autoptr(GArray) pairs = pairs_every(100 * MS, 8);
    for (uint32_t index = 4; index < 8; index++) {
        g_array_index(pairs, struct clock_pair, index).nanoseconds += (index - 3) * 40000;
    }
    struct clock clock;
    clock_init(&clock, START_TICKS, pairs);
    assert_in_range(clock_time(&clock, ticks_at(250 * MS)), 250 * MS, 250 * MS + 50);
    assert_in_range(clock_time(&clock, ticks_at(550 * MS)) - 100000, 550 * MS, 550 * MS + 50);
    clock_clear(&clock);
}

TEST(ticks_that_run_on_while_the_machine_sleeps_are_no_time) {
    const uint64_t sleep_ns = 60000 * MS;
    g_autoptr(GArray) pairs = pairs_every(100 * MS, 8);
    for (uint32_t index = 4; index < 8; index++) {
        g_array_index(pairs, struct clock_pair, index).ticks += 3 * sleep_ns;
    }
    struct clock clock;
    clock_init(&clock, START_TICKS, pairs);
    assert_in_range(clock_time(&clock, ticks_at(250 * MS)), 250 * MS, 250 * MS + 50);
    assert_in_range(clock_time(&clock, ticks_at(550 * MS + sleep_ns)), 550 * MS, 550 * MS + 50);
    clock_clear(&clock);
}

TEST(ticks_out_of_range_are_clamped) {
    g_autoptr(GArray) pairs = pairs_every(MS, 2);
    struct clock clock;
    clock_init(&clock, START_TICKS, pairs);
    assert_int_equal(clock_time(&clock, START_TICKS - 1), 0);
    assert_int_equal(clock_time(&clock, UINT64_MAX), CLOCK_LIMIT_NS);
    clock_clear(&clock);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(close_pairs_do_not_bend_short_spans),
        cmocka_unit_test(days_between_pairs_lose_no_precision),
        cmocka_unit_test(one_bad_pair_spoils_nothing),
        cmocka_unit_test(a_change_of_rate_is_followed),
        cmocka_unit_test(ticks_that_run_on_while_the_machine_sleeps_are_no_time),
        cmocka_unit_test(ticks_out_of_range_are_clamped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
