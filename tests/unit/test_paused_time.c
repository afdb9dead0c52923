/* The union of pauses that come in any order, against a map of every nanosecond. */
#include "analyse/live/paused_time.h"
#include "unit.h"

enum { LENGTH = 5000 };

static uint64_t marked(const bool *map, int from, int to) {
    uint64_t count = 0;
    for (int time = from; time < to; time++) {
        count += map[time];
    }
    return count;
}

TEST(any_order_gives_the_union) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    bool map[LENGTH] = {0};
    struct paused_time paused;
    paused_time_init(&paused);
    for (int step = 0; step < 400; step++) {
        const int begin = g_rand_int_range(random, 0, LENGTH - 40);
        const int end = begin + g_rand_int_range(random, 0, 40);
        memset(map + begin, true, (size_t)(end - begin));
        paused_time_add(&paused, (uint64_t)begin, (uint64_t)end);
        const int from = g_rand_int_range(random, 0, LENGTH);
        const int to = g_rand_int_range(random, from, LENGTH);
        assert_int_equal(paused.total_ns, marked(map, 0, LENGTH));
        assert_int_equal(paused_time_between(&paused, (uint64_t)from, (uint64_t)to),
                         marked(map, from, to));
    }
    paused_time_clear(&paused);
}

TEST(a_long_run_keeps_its_total_and_only_its_end) {
    const uint64_t count = 300000;
    struct paused_time paused;
    paused_time_init(&paused);
    for (uint64_t index = 0; index < count; index++) {
        paused_time_add(&paused, 10 * index, 10 * index + 3);
    }
    assert_int_equal(paused.total_ns, 3 * count);
    assert_in_range(paused.stretches->len, 1, count / 4);
    assert_int_equal(paused_time_between(&paused, 10 * count - 1000, 10 * count), 300);
    paused_time_clear(&paused);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_gives_the_union),
        cmocka_unit_test(a_long_run_keeps_its_total_and_only_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
