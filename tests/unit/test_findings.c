/* Findings on runs that are too long, or too oddly recorded, for a real program in a test. */
#include "fake_trace.h"
#include "present/findings/wording.h"
#include "unit.h"

#define MILLISECOND UINT64_C(1000000)
#define MEBIBYTE (UINT64_C(1) << 20)

/* A collector that pauses once in each period, and records the collection just afterwards. */
struct run {
    struct trace *trace;
    struct record_type *collection;
    struct record_type *pause;
    uint64_t now_ns;
    uint64_t period_ms;
    uint64_t pause_ms;
    const struct text *reason;
    uint64_t figures[COLLECTION_FIELD_COUNT];
};

static void name_pauses(struct run *run, const char *name) {
    run->pause = trace_add_type(run->trace, name, "phase", "");
    run->pause->phase = PHASE_PAUSE;
}

static struct run run_new(uint64_t period_ms, uint64_t pause_ms) {
    static const struct text no_reason;
    struct run run = {.trace = fake_trace_new(),
                      .period_ms = period_ms,
                      .pause_ms = pause_ms,
                      .reason = &no_reason};
    run.collection = fake_type(run.trace, "collection", FIELD_TEXT);
    for (size_t field = 1; field < COLLECTION_FIELD_COUNT; field++) {
        record_type_add_field(run.collection, "figure", FIELD_BYTES);
        run.figures[field] = FIGURE_UNKNOWN;
    }
    name_pauses(&run, "pause");
    return run;
}

static void add_pause(struct run *run) {
    run->now_ns += run->period_ms * MILLISECOND;
    fake_add(run->trace, run->now_ns - run->pause_ms * MILLISECOND, 0, ROLE_BEGIN, run->pause,
             NULL);
    fake_add(run->trace, run->now_ns, 0, ROLE_END, run->pause, NULL);
}

static void collect(struct run *run, uint64_t live_mebibytes, uint64_t allocated_mebibytes) {
    add_pause(run);
    run->figures[COLLECTION_LIVE] = live_mebibytes * MEBIBYTE;
    run->figures[COLLECTION_ALLOCATED] = allocated_mebibytes * MEBIBYTE;
    union value values[COLLECTION_FIELD_COUNT] = {{.text = run->reason}};
    for (size_t field = 1; field < COLLECTION_FIELD_COUNT; field++) {
        values[field].number = run->figures[field];
    }
    fake_add(run->trace, run->now_ns, 0, ROLE_COLLECTION, run->collection, values);
}

static void add_step(struct run *run, char sign) {
    g_autofree char *step = g_strdup_printf("%" G_GUINT64_FORMAT "%c", run->now_ns, sign);
    fake_add_steps(run->trace, step);
}

/* `rules` has a space after each. `words` are in the last one's evidence or next step. */
static void check_findings(const struct findings *findings, const char *rules, const char *words) {
    g_autoptr(GArray) wordings = wordings_new(findings);
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) evidence = g_string_new(NULL);
    for (guint index = 0; index < wordings->len; index++) {
        const struct wording *wording = &g_array_index(wordings, struct wording, index);
        g_string_append_printf(found, "%s ", wording->rule);
        g_string_truncate(evidence, 0);
        for (guint line = 0; line < wording->evidence->len; line++) {
            g_string_append_printf(evidence, "%s ", (const char *)wording->evidence->pdata[line]);
        }
        g_string_append(evidence, wording->next_step);
    }
    assert_string_equal(found->str, rules);
    if (!strstr(evidence->str, words)) {
        assert_string_equal(evidence->str, words);
    }
}

static void check(struct run run, const char *rules, const char *words) {
    struct summary *summary = fake_summarise(run.trace);
    check_findings(&summary->findings, rules, words);
    fake_free(summary);
}

/* The heap gains 1 MiB at each collection. */
static struct run growing(uint64_t period_ms, uint64_t count, uint64_t allocated_mebibytes) {
    struct run run = run_new(period_ms, 0);
    for (uint64_t number = 1; number <= count; number++) {
        collect(&run, number, allocated_mebibytes);
    }
    return run;
}

TEST(steady_growth_is_found_whatever_share_is_kept) {
    check(growing(500, 101, 1), "growing_heap ", "It kept 100.0% of what it had allocated");
    check(growing(1000, 101, 1), "growing_heap ", "to 101 MiB at 101.000000 s, and 101 full");
    check(growing(500, 101, 10), "growing_heap ", "from 25.0 MiB at 12.500000 s");
}

TEST(a_brief_run_is_no_problem) { check(growing(1, 40, 10), "", ""); }

TEST(growth_must_last) {
    struct run level = growing(100, 60, 10);
    for (int round = 0; round < 40; round++) {
        collect(&level, 60, 10);
    }
    check(level, "", "");
    struct run idle = growing(100, 60, 10);
    idle.trace->duration_ns = 3 * idle.now_ns;
    check(idle, "", "");
}

/* The collections go on, though nothing is allocated. */
static struct run resting(uint64_t busy_count, uint64_t idle_count) {
    struct run run = growing(100, busy_count, 10);
    for (uint64_t round = 0; round < idle_count; round++) {
        collect(&run, busy_count, 0);
    }
    return run;
}

TEST(a_quiet_plateau_ends_growth_unless_it_is_brief) {
    check(resting(20, 200), "", "");
    check(resting(60, 40), "", "");
    check(resting(60, 15), "growing_heap ", "It was level for 1.10 s near the end");
    check(resting(60, 3), "growing_heap ", "show no levelling off");
}

TEST(a_leak_that_crawls_at_the_limit_has_not_levelled_off) {
    struct run run = growing(10, 200, 10);
    run.period_ms = 1000;
    for (uint64_t live = 201; live <= 210; live++) {
        collect(&run, live, 10);
    }
    check(run, "growing_heap ", "210 full collections show no levelling off");
}

TEST(a_collection_at_exit_hides_nothing) {
    struct run run = growing(100, 60, 10);
    collect(&run, 0, 10);
    check(run, "growing_heap ", "to 60.0 MiB");
}

TEST(a_sawtooth_grows_only_if_its_troughs_do) {
    for (uint64_t slope = 0; slope <= 1; slope++) {
        struct run run = run_new(100, 0);
        for (uint64_t number = 0; number < 5000; number++) {
            collect(&run, 10 + slope * number / 50 + number % 100 * 3, 1000);
        }
        check(run, slope ? "growing_heap " : "", "");
    }
}

TEST(young_collections_do_not_know_what_is_alive) {
    struct run run = run_new(10, 5);
    run.figures[COLLECTION_GENERATION] = 0;
    run.figures[COLLECTION_PROMOTED] = MEBIBYTE;
    for (uint64_t number = 1; number <= 200; number++) {
        collect(&run, 100 + number, 10);
    }
    check(run, "", "");
}

static struct run cramped(uint64_t live_mebibytes, const char *signs) {
    struct run run = run_new(10, 5);
    for (int round = 0; round < 41; round++) {
        collect(&run, live_mebibytes, 1);
        for (const char *sign = signs; *sign; sign++) {
            add_step(&run, *sign);
        }
    }
    return run;
}

TEST(allocation_is_not_summed_over_missing_records) {
    check(cramped(100, ""), "small_heap ", "They took 200 ms of the 205 ms");
    check(cramped(2, ""), "", "");
    check(cramped(100, "()"), "", "");
    check(cramped(100, "!"), "lost_events ", "41 gaps");
    struct run off = cramped(100, "");
    off.collection->switched_off = true;
    check(off, "", "");
}

TEST(collections_without_reasons_may_be_explicit) {
    check(cramped(100, ""), "small_heap ", "why they were made. If the program, a library or");
    struct run explained = run_new(10, 5);
    explained.reason = &(const struct text){.bytes = "full", .length = 4};
    for (int round = 0; round < 41; round++) {
        collect(&explained, 100, 1);
    }
    check(explained, "small_heap ", "%. Raise the heap's limit");
}

TEST(flight_mode_judges_what_it_kept_and_says_so) {
    struct run run = growing(100, 100, 10);
    run.trace->flight = run.trace->overwritten = true;
    run.trace->pauses_from_ns = run.trace->phases_from_ns = 4050 * MILLISECOND;
    check(run, "growing_heap ", "60 full collections show no levelling off. The records cover");
}

static struct run surviving(uint64_t promoted_bytes) {
    struct run run = run_new(10, 5);
    name_pauses(&run, "minor");
    const struct record_type *allocated = fake_type(run.trace, "minor_allocated", FIELD_BYTES);
    const struct record_type *promoted = fake_type(run.trace, "minor_promoted", FIELD_BYTES);
    for (int round = 0; round < 400; round++) {
        add_pause(&run);
        fake_add(run.trace, run.now_ns, 0, ROLE_GAUGE, allocated, &(union value){8 * MEBIBYTE});
        fake_add(run.trace, run.now_ns, 0, ROLE_GAUGE, promoted, &(union value){promoted_bytes});
    }
    return run;
}

TEST(gauges_can_tell_of_survival) {
    check(surviving(2 * MEBIBYTE), "high_survival ", "promoted 800 MiB, which is 25.0%");
    check(surviving(MEBIBYTE), "", "");
}

/* Long enough for growth to count, though most survivors die. */
static struct run tenuring(uint64_t growth_mebibytes) {
    struct run run = run_new(1000, 900);
    run.figures[COLLECTION_PROMOTED] = 50 * MEBIBYTE;
    for (uint64_t number = 0; number < 100; number++) {
        run.figures[COLLECTION_GENERATION] = number % 2;
        collect(&run, 10 + growth_mebibytes * number, 100);
    }
    return run;
}

TEST(a_larger_young_generation_is_only_for_survivors_that_die) {
    check(tenuring(0), "high_survival ", "%. Enlarge the young generation");
    check(tenuring(1), "growing_heap high_survival ", "%. Stop the heap's growth first");
    check(surviving(8 * MEBIBYTE), "high_survival ", "%. See whether the program's memory keeps");
}

TEST(phases_can_tell_of_explicit_collections) {
    struct run run = run_new(100, 20);
    name_pauses(&run, "explicit_major");
    for (int round = 0; round < 6; round++) {
        add_pause(&run);
    }
    check(run, "explicit_collections ", "120 ms from explicit_major");
}

TEST(several_traces_give_the_worst) {
    static const uint64_t counts[] = {60, 2, 90, 70};
    struct findings all = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(counts); index++) {
        struct summary *summary = fake_summarise(growing(100, counts[index], 10).trace);
        findings_merge(&all, &summary->findings, (char[]){(char)('a' + index), 0});
        fake_free(summary);
    }
    check_findings(&all, "growing_heap ", "3 of 4 traces. These figures are of the worst, c. ");
    findings_clear(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_growth_is_found_whatever_share_is_kept),
        cmocka_unit_test(a_brief_run_is_no_problem),
        cmocka_unit_test(growth_must_last),
        cmocka_unit_test(a_quiet_plateau_ends_growth_unless_it_is_brief),
        cmocka_unit_test(a_leak_that_crawls_at_the_limit_has_not_levelled_off),
        cmocka_unit_test(a_collection_at_exit_hides_nothing),
        cmocka_unit_test(a_sawtooth_grows_only_if_its_troughs_do),
        cmocka_unit_test(young_collections_do_not_know_what_is_alive),
        cmocka_unit_test(allocation_is_not_summed_over_missing_records),
        cmocka_unit_test(collections_without_reasons_may_be_explicit),
        cmocka_unit_test(flight_mode_judges_what_it_kept_and_says_so),
        cmocka_unit_test(gauges_can_tell_of_survival),
        cmocka_unit_test(a_larger_young_generation_is_only_for_survivors_that_die),
        cmocka_unit_test(phases_can_tell_of_explicit_collections),
        cmocka_unit_test(several_traces_give_the_worst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
