/* Doubts that a real recording cannot be made to raise alone, or to the byte. */
#include "analyse/compare/budgets.h"

#include "fake_trace.h"
#include "unit.h"

/* Frees the trace. */
static enum outcome judge(struct trace *trace, enum budget_kind kind, long double limit) {
    trace->complete = true;
    struct summary *summary = fake_summarise(trace);
    g_autoptr(owned_figures) run = figures_new(summary, NULL);
    fake_free(summary);
    struct budget budget = {.kind = kind, .limit = {LIMIT_ABSOLUTE, limit}};
    budget_judge(&budget, run, NULL);
    g_free(budget.reason);
    return budget.outcome;
}

static enum outcome judge_pauses(const char *steps, uint64_t lost_events) {
    struct trace *trace = fake_trace_new();
    fake_add_steps(trace, steps);
    trace->lost_events = lost_events;
    return judge(trace, BUDGET_MAX_PAUSE, 100);
}

TEST(lost_events_put_a_closed_trace_in_doubt) {
    assert_int_equal(judge_pauses("10+P 20-P", 0), OUTCOME_PASSED);
    assert_int_equal(judge_pauses("10+P 20-P", 1), OUTCOME_DOUBTFUL);
    assert_int_equal(judge_pauses("10+P 20-P", FIGURE_UNKNOWN), OUTCOME_DOUBTFUL);
    assert_int_equal(judge_pauses("10+P 20-P 30!", 0), OUTCOME_DOUBTFUL);
}

static enum outcome judge_peak(uint64_t error_bytes, long double limit) {
    struct trace *trace = fake_trace_new();
    trace->profile.peak_error_bytes = error_bytes;
    trace->profile.follows_blocks = true;
    profile_site(&trace->profile, 0)->at_peak = (struct usage){1000, 1};
    return judge(trace, BUDGET_PEAK, limit);
}

TEST(the_peak_of_several_threads_needs_room_for_its_error) {
    assert_int_equal(judge_peak(0, 1000), OUTCOME_PASSED);
    assert_int_equal(judge_peak(500, 1500 - 1), OUTCOME_DOUBTFUL);
    assert_int_equal(judge_peak(500, 1500), OUTCOME_PASSED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_events_put_a_closed_trace_in_doubt),
        cmocka_unit_test(the_peak_of_several_threads_needs_room_for_its_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
