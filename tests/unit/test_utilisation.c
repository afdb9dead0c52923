/* The union of pauses and MMU, against marking every tick of time and trying every window. */
#include "analyse/utilisation.h"
#include "unit.h"

#include <glib.h>

/* Pauses begin and end on ticks, and windows are whole ticks wide, so the worst lies on ticks. */
enum { TICK_NS = 10 * 1000, START_NS = 12345 };

struct shape {
    uint32_t ticks;
    int longest_gap; /* between the ends of pauses */
    int longest;     /* a pause may reach back over earlier ones, as another thread's would */
    uint32_t last;   /* the length of a final pause */
};

static void add(struct utilisation *utilisation, uint8_t *paused, uint32_t end, uint32_t length) {
    length = MIN(length, end);
    memset(paused + end - length, 1, length);
    utilisation_add(utilisation, START_NS + (uint64_t)(end - length) * TICK_NS,
                    START_NS + (uint64_t)end * TICK_NS);
}

static uint64_t paused_ns_in(const uint8_t *paused, uint64_t start, uint64_t width) {
    uint64_t sum = 0;
    for (uint64_t tick = start; tick < start + width; tick++) {
        sum += paused[tick];
    }
    return sum * TICK_NS;
}

static uint64_t worst_ns(const uint8_t *paused, uint32_t ticks, uint64_t width) {
    uint64_t sum = 0;
    uint64_t worst = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        sum = sum + paused[tick] - (tick >= width ? paused[tick - width] : 0);
        worst = MAX(worst, sum);
    }
    return worst * TICK_NS;
}

static void assert_near(uint64_t found, uint64_t expected, uint64_t error) {
    assert_in_range(found, expected - MIN(error, expected), expected + error);
}

static void check(uint32_t seed, struct shape shape, bool exact) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree uint8_t *paused = g_malloc0(shape.ticks);
    struct utilisation utilisation;
    utilisation_init(&utilisation);
    utilisation_open(&utilisation, START_NS);
    for (uint32_t end = 0;
         (end += (uint32_t)g_rand_int_range(random, 0, shape.longest_gap + 1)) <= shape.ticks;) {
        add(&utilisation, paused, end, (uint32_t)g_rand_int_range(random, 0, shape.longest + 1));
    }
    add(&utilisation, paused, shape.ticks, shape.last);
    utilisation_close(&utilisation, START_NS + (uint64_t)shape.ticks * TICK_NS);

    uint64_t total_ns = paused_ns_in(paused, 0, shape.ticks);
    assert_int_equal(utilisation.exact, exact);
    assert_int_equal(utilisation.recorded_ns, (uint64_t)shape.ticks * TICK_NS);
    assert_near(utilisation.paused_ns, total_ns, exact ? 0 : total_ns / 1000);
    for (size_t index = 0; index < WINDOW_COUNT; index++) {
        const struct window *window = &utilisation.windows[index];
        uint64_t width = window->width_ns / TICK_NS;
        uint64_t error = exact ? 0 : window->width_ns / 1000;
        assert_int_equal(window->known, width <= shape.ticks);
        if (window->known) {
            uint64_t start = (window->start_ns - START_NS) / TICK_NS;
            assert_near(window->paused_ns, worst_ns(paused, shape.ticks, width), error);
            assert_near(window->paused_ns, paused_ns_in(paused, start, width), error);
        }
    }
    utilisation_clear(&utilisation);
}

TEST(random_pauses_are_exact) {
    for (int seed = 0; seed < 400; seed++) {
        struct shape shape = {(uint32_t)(1 + seed * seed % 12000), 1 + seed % 97, seed % 41, 0};
        check((uint32_t)seed, shape, true);
    }
}

TEST(a_million_pauses_are_exact) { check(1, (struct shape){20000000, 40, 6, 0}, true); }

TEST(millions_of_pauses_are_close) { check(2, (struct shape){30000000, 12, 3, 0}, false); }

TEST(a_long_pause_may_reach_into_coarse_history) {
    check(3, (struct shape){16000000, 8, 2, 9000001}, false);
}

TEST(sparse_pauses_are_exact) { check(4, (struct shape){8000000, 8000, 300, 0}, true); }

TEST(a_long_pause_may_reach_far_back) { check(5, (struct shape){3000000, 30, 6, 2000001}, true); }

TEST(windows_stay_within_a_stretch) {
    struct utilisation utilisation;
    utilisation_init(&utilisation);
    utilisation_open(&utilisation, 0);
    utilisation_add(&utilisation, 570000, 600000);
    utilisation_close(&utilisation, 600000);
    utilisation_open(&utilisation, 600010);
    utilisation_add(&utilisation, 600010, 640010);
    utilisation_close(&utilisation, 1200010);
    assert_int_equal(utilisation.paused_ns, 70000);
    assert_int_equal(utilisation.recorded_ns, 1200000);
    assert_int_equal(utilisation.windows[0].paused_ns, 40000);
    assert_false(utilisation.windows[1].known);
    utilisation_clear(&utilisation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_pauses_are_exact),
        cmocka_unit_test(a_million_pauses_are_exact),
        cmocka_unit_test(millions_of_pauses_are_close),
        cmocka_unit_test(a_long_pause_may_reach_into_coarse_history),
        cmocka_unit_test(sparse_pauses_are_exact),
        cmocka_unit_test(a_long_pause_may_reach_far_back),
        cmocka_unit_test(windows_stay_within_a_stretch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
