/* The timeline's folds, against brute force. */
#include "analyse/timeline/timeline.h"
#include "fake_trace.h"
#include "unit.h"

struct folded {
    struct summary *summary;
    struct timeline_fold *timeline;
    const GPtrArray *pauses;
};

static struct folded fold(const char *steps) {
    struct trace *trace = fake_trace_new();
    fake_add_steps(trace, steps);
    struct summary *summary = summary_new(trace);
    struct timeline_fold *timeline = timeline_fold_new(summary);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        timeline_fold_add(timeline, batch, count);
        summary_add(summary, batch, count);
    }
    summary_finish(summary);
    timeline_fold_finish(timeline, summary->duration_ns);
    return (struct folded){summary, timeline, timeline->pauses.kept};
}

static void free_folded(struct folded folded) {
    timeline_fold_free(folded.timeline);
    fake_free(folded.summary);
}

TEST(a_sieve_keeps_the_highest_of_each_stretch_within_its_limit) {
    enum { COUNT = 20000, STEP_NS = 37, LIMIT = 300 };
    static double ranks[COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct sieve sieve;
    sieve_init(&sieve, LIMIT, g_free);
    struct lane *busy = sieve_new_lane(&sieve);
    struct lane *quiet = sieve_new_lane(&sieve);
    for (uint64_t index = 0; index < COUNT; index++) {
        ranks[index] = g_rand_double(random);
        sieve_add(&sieve, busy,
                  (struct grain){index * STEP_NS, ranks[index], .bulk = 1, .owned = g_malloc(1)});
        if (index < 10) {
            sieve_add(&sieve, quiet, (struct grain){.time_ns = index});
        }
        assert_true(sieve.cost <= LIMIT);
    }
    assert_int_equal(quiet->grains->len, 10);
    assert_true(sieve.thinned && busy->grains->len > LIMIT / 5);
    for (uint64_t index = 0; index < COUNT; index++) {
        const struct grain *kept = lane_grain(busy, (guint)((index * STEP_NS) >> busy->shift));
        assert_int_equal(kept->time_ns >> busy->shift, (index * STEP_NS) >> busy->shift);
        assert_true(kept->rank >= ranks[index] && kept->rank == ranks[kept->time_ns / STEP_NS]);
    }
    sieve_clear(&sieve);
}

TEST(a_burst_of_long_pauses_outlasts_thinning) {
    g_autoptr(GString) steps = g_string_new("0+P 0-P");
    for (unsigned index = 0; index < ALWAYS_KEPT_PAUSES; index++) {
        g_string_append_printf(steps, " %u+P %u+in %u-in %u-P", index * 10, index * 10,
                               index * 10 + 4, index * 10 + 9);
    }
    for (unsigned index = 1; index < 40000; index++) {
        g_string_append_printf(steps, " %u+P %u-P", index * 10000, index * 10000 + 1);
    }
    const struct folded folded = fold(steps->str);
    assert_true(folded.timeline->pauses.thinned && folded.pauses->len < 20000);
    for (guint index = 0; index < ALWAYS_KEPT_PAUSES; index++) {
        const struct pause_detail *pause = folded.pauses->pdata[index];
        assert_int_equal(pause->span.duration_ns, 9);
        assert_int_equal(pause->inner->len, 1);
    }
    free_folded(folded);
}

TEST(a_crowded_pause_keeps_its_longest_phase_and_exact_totals) {
    g_autoptr(GString) steps = g_string_new("0+P");
    uint64_t total_ns = 0;
    for (unsigned index = 0; index < 5000; index++) {
        const unsigned length = index == 4000 ? 99 : index % 50;
        g_string_append_printf(steps, " %u+in %u-in", index * 100, index * 100 + length);
        total_ns += length;
    }
    const struct folded folded = fold(g_string_append(steps, " 500000-P")->str);
    const struct pause_detail *pause = folded.pauses->pdata[0];
    struct inner_rest sum = g_array_index(pause->rest, struct inner_rest, 0);
    uint64_t longest_ns = 0;
    for (guint index = 0; index < pause->inner->len; index++) {
        const uint64_t length = g_array_index(pause->inner, struct inner_span, index).duration_ns;
        sum.total_ns += length;
        longest_ns = MAX(longest_ns, length);
    }
    assert_true(pause->inner->len <= INNER_SPAN_LIMIT);
    assert_int_equal(sum.count + pause->inner->len, 5000);
    assert_int_equal(sum.total_ns, total_ns);
    assert_int_equal(longest_ns, 99);
    free_folded(folded);
}

TEST(a_pause_that_never_ends_hides_no_others) {
    const struct folded folded = fold("0+Pouter 10+P 12+in 14-in 20-P 22+in 23-in 30+P 35-P");
    assert_int_equal(folded.pauses->len, 2);
    const struct pause_detail *first = folded.pauses->pdata[0];
    assert_int_equal(first->span.duration_ns, 10);
    assert_int_equal(first->inner->len, 1);
    free_folded(folded);
}

TEST(slices_and_finer_windows_count_overlapping_pauses_once) {
    const struct folded folded =
        fold("100000+P 1:150000+P 200000-P 1:250000-P 400000( 600000) 900000+P 1000000-P");
    const struct utilisation_detail *detail = folded.summary->utilisation.detail;
    struct slice sum = {0};
    for (size_t index = 0; index < SLICE_COUNT; index++) {
        sum.recorded_ns += detail->slices[index].recorded_ns;
        sum.paused_ns += detail->slices[index].paused_ns;
    }
    assert_int_equal(sum.recorded_ns, 800000);
    assert_int_equal(sum.paused_ns, 250000);
    assert_int_equal(detail->slices[170000 / detail->slice_ns].paused_ns, detail->slice_ns);
    assert_int_equal(detail->slices[500000 / detail->slice_ns].recorded_ns, 0);
    assert_int_equal(detail->windows[0].width_ns, 200000);
    assert_int_equal(detail->windows[0].paused_ns, 150000);
    assert_false(detail->windows[2].known);
    free_folded(folded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sieve_keeps_the_highest_of_each_stretch_within_its_limit),
        cmocka_unit_test(a_burst_of_long_pauses_outlasts_thinning),
        cmocka_unit_test(a_crowded_pause_keeps_its_longest_phase_and_exact_totals),
        cmocka_unit_test(a_pause_that_never_ends_hides_no_others),
        cmocka_unit_test(slices_and_finer_windows_count_overlapping_pauses_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
