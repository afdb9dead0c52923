/* Combining summaries, and the fixed buckets, where real programs do not reach. */
#include "analyse/combine/combination.h"
#include "fake_trace.h"
#include "present/metrics/exposition.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

static struct summary *combine(struct trace *first, struct trace *second) {
    struct combination *combination = combination_new();
    struct trace *const traces[] = {first, second};
    for (size_t index = 0; index < G_N_ELEMENTS(traces); index++) {
        struct summary *summary = fake_summarise(traces[index]);
        combination_add(combination, summary, index ? "second" : "first",
                        g_ptr_array_new_with_free_func(g_free));
        fake_free(summary);
    }
    return combination_finish(combination);
}

static struct trace *trace_of(const char *steps) {
    struct trace *trace = fake_trace_new();
    fake_add_steps(trace, steps);
    return trace;
}

TEST(pauses_of_different_traces_never_overlap) {
    struct summary *summary =
        combine(trace_of("0+P 1:10+P 20-P 1:30-P 90+x 100-x"), trace_of("0+P 40-P 290+x 300-x"));
    assert_int_equal(summary->pauses.all.durations.total, 80);
    assert_int_equal(summary->utilisation.paused_ns, 70);
    assert_int_equal(summary->utilisation.recorded_ns, 400);
    const struct pause *longest = &g_array_index(summary->pauses.all.longest, struct pause, 0);
    assert_string_equal(trace_part_of_thread(summary->trace, longest[0].thread)->path, "second");
    assert_string_equal(trace_part_of_thread(summary->trace, longest[2].thread)->path, "first");
    fake_free(summary);
}

static struct trace *trace_of_names(char letter, unsigned count) {
    struct trace *trace = fake_trace_new();
    for (unsigned index = 0; index < count; index++) {
        g_autofree char *name = g_strdup_printf("%c%u", letter, index);
        struct record_type *type = trace_add_type(trace, name, "phase", "");
        type->phase = PHASE_PLAIN;
        fake_add(trace, UINT64_C(10) * index, 0, ROLE_BEGIN, type, NULL);
        fake_add(trace, UINT64_C(10) * index + 3, 0, ROLE_END, type, NULL);
    }
    return trace;
}

TEST(phases_that_overflow_the_tree_still_count_by_name) {
    struct summary *summary = combine(trace_of_names('a', 6000), trace_of_names('b', 6001));
    const GPtrArray *rows = summary->phases.by_name.rows;
    assert_int_equal(rows->len, 12001);
    for (guint index = 0; index < rows->len; index++) {
        const struct phase_row *row = rows->pdata[index];
        assert_memory_equal(&row->times, (&(struct phase_times){1, 3, 3, 3}), sizeof row->times);
    }
    assert_int_equal(summary->phases.outside_tree, 12001 - PHASE_TREE_LIMIT);
    assert_int_equal(summary->trace->warnings->len, 1);
    fake_free(summary);
}

TEST(an_unknown_loss_stays_unknown) {
    struct trace *traces[] = {trace_of("0+P 1-P"), trace_of("0+P 2-P")};
    traces[0]->lost_events = FIGURE_UNKNOWN;
    traces[1]->lost_events = 5;
    struct summary *summary = combine(traces[0], traces[1]);
    assert_int_equal(summary->trace->lost_events, FIGURE_UNKNOWN);
    fake_free(summary);
}

TEST(fixed_buckets_include_their_bounds_and_stay_exact_when_coarse) {
    for (unsigned coarse = 0; coarse < 4; coarse++) {
        struct distribution halves[2] = {{0}};
        distribution_add(&halves[0], 0);
        for (size_t bucket = 0; bucket + 1 < FIXED_BUCKET_COUNT; bucket++) {
            for (size_t half = 0; half < 2; half++) {
                distribution_add(&halves[half], fixed_bucket_bounds[bucket] + half);
                if (bucket == 40 && coarse >> half & 1) {
                    distribution_coarsen(&halves[half]);
                }
            }
        }
        distribution_add(&halves[1], UINT64_MAX);
        distribution_merge(&halves[0], &halves[1]);
        uint64_t counts[FIXED_BUCKET_COUNT];
        distribution_count_buckets(halves, counts);
        for (size_t bucket = 0; bucket < FIXED_BUCKET_COUNT; bucket++) {
            assert_int_equal(counts[bucket], 2);
        }
        distribution_clear(&halves[0]);
        distribution_clear(&halves[1]);
    }
}

static void check_refresh(struct exposition *exposition, long double value, const char *counter,
                          const char *gauge) {
    static const struct family families[] = {{"a_b", METRIC_COUNTER, "B."},
                                             {"a_c", METRIC_GAUGE, "C."}};
    exposition_add(exposition, &families[0], "", "", value);
    exposition_add(exposition, &families[1], "", "", value);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    exposition_print(exposition, out);
    fclose(out);
    g_autofree char *expected = g_strdup_printf("# HELP a_b B.\n# TYPE a_b counter\na_b_total %s\n"
                                                "# HELP a_c C.\n# TYPE a_c gauge\na_c %s\n# EOF\n",
                                                counter, gauge);
    assert_string_equal(text, expected);
    free(text);
}

TEST(only_gauges_go_down) {
    struct exposition *exposition = exposition_new(DIALECT_OPENMETRICS);
    check_refresh(exposition, 5, "5", "5");
    check_refresh(exposition, 0.25, "5", "0.25");
    check_refresh(exposition, NAN, "5", "NaN");
    check_refresh(exposition, -INFINITY, "5", "-Inf");
    check_refresh(exposition, 0x1p53L + 1, "9007199254740993", "9007199254740993");
    exposition_free(exposition);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pauses_of_different_traces_never_overlap),
        cmocka_unit_test(phases_that_overflow_the_tree_still_count_by_name),
        cmocka_unit_test(an_unknown_loss_stays_unknown),
        cmocka_unit_test(fixed_buckets_include_their_bounds_and_stay_exact_when_coarse),
        cmocka_unit_test(only_gauges_go_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
