/* Matching phases, and the pauses and tree that come of them. */
#include "fake_trace.h"
#include "unit.h"

#include <inttypes.h>

/* Such as "P 2/30/10, .a 1/20/20; pauses 2/30, union 30 of 100; out 0/0/0": the tree, with a dot
   for each level and count/total/self, and then unbalanced/cut/too deep. */
static void check_trace(struct trace *trace, const char *expected) {
    struct summary *summary = fake_summarise(trace);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t index = 0; index < summary->phases.tree->len; index++) {
        const struct phase_node *node = summary->phases.tree->pdata[index];
        g_string_append_printf(text, "%s%.*s%s %" PRIu64 "/%" PRIu64 "/%" PRId64, index ? ", " : "",
                               (int)node->depth, "........", node->name, node->times.count,
                               node->times.total_ns, (int64_t)node->times.self_ns);
    }
    const struct distribution *pauses = &summary->pauses.all.durations;
    g_string_append_printf(text, "; pauses %" PRIu64 "/%" PRIu64 ", union %" PRIu64 " of %" PRIu64,
                           pauses->count, pauses->total, summary->utilisation.paused_ns,
                           summary->utilisation.recorded_ns);
    g_string_append_printf(text, "; out %" PRIu64 "/%" PRIu64 "/%" PRIu64,
                           summary->left_out.unbalanced, summary->left_out.cut,
                           summary->left_out.too_deep);
    fake_free(summary);
    assert_string_equal(text->str, expected);
}

static struct trace *trace_of(const char *steps) {
    struct trace *trace = fake_trace_new();
    trace->duration_ns = 100;
    fake_add_steps(trace, steps);
    return trace;
}

static void check(const char *steps, const char *expected) {
    check_trace(trace_of(steps), expected);
}

TEST(nested_phases_have_self_time) {
    check("10+P 12+a 13+b 15-b 17-a 20+b 21-b 30-P 40+P 45-P",
          "P 2/25/19, .a 1/5/3, ..b 1/2/2, .b 1/1/1; pauses 2/25, union 25 of 100; out 0/0/0");
}

TEST(only_the_outermost_pause_counts) {
    check("0+a 10+P 12+P 13+P2 14-P2 15-P 30-P 40-a",
          "a 1/40/20, .P 1/20/17, ..P 1/3/2, ...P2 1/1/1; pauses 1/20, union 20 of 100; out 0/0/0");
}

TEST(threads_add_up_but_share_their_union) {
    check("10+P 1:15+P 20-P 22+P 25-P 1:30-P",
          "P 3/28/28; pauses 3/28, union 20 of 100; out 0/0/0");
}

TEST(milestones_end_in_three_ways) {
    check("0+P 1>a 5>b 8-b 10>c 12-P",
          "P 1/12/3, .a 1/4/4, .b 1/3/3, .c 1/2/2; pauses 1/12, union 12 of 100; out 0/0/0");
    check("0+P 1>a 2+x 3>b 5-x 9>b 10-P", "P 1/10/1, .a 1/8/5, ..x 1/3/1, ...b 1/2/2, .b 1/1/1; "
                                          "pauses 1/10, union 10 of 100; out 0/0/0");
}

TEST(concurrent_phases_nest_in_nothing) {
    check("0+P 5+C 6+a 8-a 10-P 1:50-C",
          "C 1/45/45, P 1/10/8, .a 1/2/2; pauses 1/10, union 10 of 100; out 0/0/0");
    struct summary *summary = fake_summarise(trace_of("0+C 1:10+C 1:11-C 50-C"));
    assert_int_equal(((struct phase_node *)summary->phases.tree->pdata[0])->times.max_ns, 50);
    fake_free(summary);
}

TEST(unbalanced_phases_are_left_out_once) {
    check("1-a 2-C 10+P 20-P 30+a", "P 1/10/10; pauses 1/10, union 10 of 100; out 3/0/0");
    check("10+P 12+a 20-P 25-a", "P 1/10/10; pauses 1/10, union 10 of 100; out 1/0/0");
    check("10+P 12+a 13>b 20-P", "P 1/10/10; pauses 1/10, union 10 of 100; out 2/0/0");
}

TEST(a_pause_that_never_ends_hides_no_others) {
    check("0+P 10+P 12+P 13-P 20-P 25+P 30+P 35-P",
          "P 0/0/0, .P 1/10/9, ..P 2/6/6; pauses 2/15, union 15 of 100; out 2/0/0");
}

TEST(a_gap_cuts_its_own_thread) {
    check("10+P 1:11+P 12+C 15! 20-P 1:21-P 22-C 23-a 1:24-b",
          "P 1/10/10; pauses 1/10, union 10 of 100; out 1/3/0");
}

TEST(paused_time_is_not_recorded_time) {
    check("0+P 5-P 10+P 1:11+P 20( 21+a 60) 65-P 66-a 70+P 71) 80-P",
          "P 2/15/15; pauses 2/15, union 15 of 60; out 0/3/0");
}

TEST(an_unclosed_trace_cuts_open_phases) {
    struct trace *trace = trace_of("10+P");
    trace->complete = false;
    check_trace(trace, "; pauses 0/0, union 0 of 100; out 0/1/0");
}

TEST(overwritten_time_is_not_recorded_time) {
    struct trace *trace = trace_of("1:1+P 1:5-P 20-P 30+P 35+a 36-a 40-P 60+P2 61+a 63-a 70-P2");
    trace->overwritten = true;
    trace->pauses_from_ns = 20;
    trace->phases_from_ns = 50;
    check_trace(trace, "P 1/10/-1, P2 1/10/8, .a 1/2/2; pauses 2/20, union 20 of 80; out 0/1/0");
}

TEST(a_concurrent_phase_may_be_under_way_at_the_end) {
    struct summary *summary = fake_summarise(trace_of("10+P 20-P 30+C"));
    assert_int_equal(summary->left_out.unfinished, 1);
    assert_int_equal(summary->left_out.unbalanced + summary->left_out.cut, 0);
    fake_free(summary);
}

TEST(nesting_past_the_limit_is_counted) {
    struct trace *trace = trace_of("0+P");
    for (int step = 0; step < 2 * 1000; step++) {
        fake_add_steps(trace, step < 1000 ? "1+a" : "2-a");
    }
    fake_add_steps(trace, "9-P");
    struct summary *summary = fake_summarise(trace);
    assert_int_equal(summary->left_out.too_deep, 1001 - PHASE_DEPTH_LIMIT);
    assert_int_equal(summary->left_out.unbalanced, 0);
    assert_int_equal(summary->phases.tree->len, PHASE_DEPTH_LIMIT);
    assert_int_equal(summary->pauses.all.durations.total, 9);
    fake_free(summary);
}

TEST(a_full_tree_still_counts_by_name) {
    struct trace *trace = fake_trace_new();
    for (int pair = 0; pair < 101 * 100; pair++) {
        g_autofree char *steps = g_strdup_printf("1+x%d 1+y%d 1-y%d 1-x%d", pair / 100, pair % 100,
                                                 pair % 100, pair / 100);
        fake_add_steps(trace, steps);
    }
    struct summary *summary = fake_summarise(trace);
    uint64_t by_name = 0;
    uint64_t in_tree = 0;
    for (uint32_t index = 0; index < summary->phases.by_name.rows->len; index++) {
        by_name += ((struct phase_row *)summary->phases.by_name.rows->pdata[index])->times.count;
    }
    for (uint32_t index = 0; index < summary->phases.tree->len; index++) {
        in_tree += ((struct phase_node *)summary->phases.tree->pdata[index])->times.count;
    }
    assert_int_equal(summary->phases.tree->len, PHASE_TREE_LIMIT);
    assert_int_equal(by_name, 2 * 101 * 100);
    assert_int_equal(in_tree + summary->phases.outside_tree, by_name);
    fake_free(summary);
}

TEST(the_longest_pauses_keep_their_own_phases) {
    struct trace *trace = fake_trace_new();
    for (int pause = 0; pause < 50; pause++) {
        int at = 1000 * pause;
        int end = at + 100 + pause * 7 % 50;
        g_autofree char *steps = g_strdup_printf("%d+P %d>S %d>a %d+b %d-b %d>S %d-P", at, at,
                                                 at + 2, at + 3, at + 4, end - 1, end);
        fake_add_steps(trace, steps);
    }
    struct summary *summary = fake_summarise(trace);
    assert_int_equal(summary->phases.stopping.total_ns, 50 * 3);
    assert_int_equal(summary->pauses.all.longest->len, LONGEST_PAUSES);
    for (uint32_t index = 0; index < LONGEST_PAUSES; index++) {
        const struct pause *pause =
            &g_array_index(summary->pauses.all.longest, struct pause, index);
        assert_int_equal(pause->duration_ns, 149 - index);
        assert_int_equal(pause->begin_ns / 1000 * 7 % 50, 49 - index);
        assert_int_equal(pause->part_count, 2);
        assert_string_equal(pause->parts[0].name, "a");
        assert_int_equal(pause->parts[0].total_ns, pause->duration_ns - 3);
        assert_int_equal(pause->parts[1].total_ns, 3);
    }
    fake_free(summary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_phases_have_self_time),
        cmocka_unit_test(only_the_outermost_pause_counts),
        cmocka_unit_test(threads_add_up_but_share_their_union),
        cmocka_unit_test(milestones_end_in_three_ways),
        cmocka_unit_test(concurrent_phases_nest_in_nothing),
        cmocka_unit_test(unbalanced_phases_are_left_out_once),
        cmocka_unit_test(a_pause_that_never_ends_hides_no_others),
        cmocka_unit_test(a_gap_cuts_its_own_thread),
        cmocka_unit_test(paused_time_is_not_recorded_time),
        cmocka_unit_test(an_unclosed_trace_cuts_open_phases),
        cmocka_unit_test(overwritten_time_is_not_recorded_time),
        cmocka_unit_test(a_concurrent_phase_may_be_under_way_at_the_end),
        cmocka_unit_test(nesting_past_the_limit_is_counted),
        cmocka_unit_test(a_full_tree_still_counts_by_name),
        cmocka_unit_test(the_longest_pauses_keep_their_own_phases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
