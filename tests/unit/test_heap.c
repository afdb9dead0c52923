/* Snapshots and survivors, from traces that are made by hand. */
#include "fake_trace.h"
#include "present/report/report.h"
#include "unit.h"

#include <stdlib.h>

/* Each holds one row. */
static GPtrArray *all_rows;

static GArray *one_row(uint32_t site, uint64_t bytes) {
    const struct site_row row = {.site = site, .bytes = bytes};
    GArray *rows = g_array_append_val(g_array_new(false, false, sizeof row), row);
    g_ptr_array_add(all_rows, rows);
    return rows;
}

static struct record_type *type_with(struct trace *trace, uint32_t field_count) {
    struct record_type *type = fake_type(trace, "made", FIELD_UNSIGNED);
    while (type->field_count < field_count) {
        record_type_add_field(type, "more", FIELD_UNSIGNED);
    }
    return type;
}

static const struct text no_text;

static void add_snapshot(struct trace *trace, uint32_t site, uint64_t bytes) {
    const union value values[] = {
        {.text = &no_text}, {bytes}, {FIGURE_UNKNOWN}, {.rows = one_row(site, bytes)}};
    fake_add(trace, 0, 0, ROLE_SNAPSHOT, type_with(trace, 4), values);
}

static void add_survivors(struct trace *trace, uint64_t time_ns, uint64_t bytes) {
    const union value values[] = {{bytes}, {0}, {.rows = one_row(0, bytes)}};
    fake_add(trace, time_ns, 2, ROLE_SURVIVORS, type_with(trace, 3), values);
}

static void add_collection(struct trace *trace, uint64_t time_ns) {
    const union value values[COLLECTION_FIELD_COUNT] = {{.text = &no_text}};
    fake_add(trace, time_ns, 0, ROLE_COLLECTION, type_with(trace, COLLECTION_FIELD_COUNT), values);
}

/* The bytes that survived each pause, longest first. */
static void assert_survived(struct trace *trace, const int64_t *expected, size_t count) {
    struct summary *summary = fake_summarise(trace);
    const GArray *longest = summary->pauses.all.longest;
    assert_int_equal(longest->len, count);
    for (guint index = 0; index < count; index++) {
        g_autoptr(owned_breakdown) sites =
            summary_pause_sites(summary, &g_array_index(longest, struct pause, index), 1);
        assert_int_equal(sites ? sites->total.first : 0, expected[index]);
    }
    fake_free(summary);
}

TEST(a_pause_gets_survivors_until_its_collection_or_the_next_pause) {
    struct trace *trace = fake_trace_new();
    add_survivors(trace, 5, 1);
    fake_add_steps(trace, "10+P 90-P");
    add_survivors(trace, 91, 2);
    add_collection(trace, 92);
    add_survivors(trace, 93, 4);
    fake_add_steps(trace, "100+P");
    add_survivors(trace, 110, 8);
    add_collection(trace, 111);
    fake_add_steps(trace, "170-P");
    add_survivors(trace, 171, 16);
    fake_add_steps(trace, "200+P 260-P 300+P");
    add_survivors(trace, 310, 32);
    fake_add_steps(trace, "350-P");
    add_survivors(trace, UINT64_C(2000000000), 64);
    assert_survived(trace, (int64_t[]){2, 8, 0, 32}, 4);
}

TEST(overlapping_pauses_each_get_what_fell_in_them) {
    struct trace *trace = fake_trace_new();
    fake_add_steps(trace, "1+Pnever 10+P");
    add_survivors(trace, 20, 1);
    fake_add_steps(trace, "1:30+P");
    add_survivors(trace, 40, 2);
    add_collection(trace, 41);
    fake_add_steps(trace, "1:50-P 90-P");
    assert_survived(trace, (int64_t[]){3, 2}, 2);
}

TEST(snapshots_by_band_alone_give_no_sites_and_no_blocks) {
    struct trace *trace = fake_trace_new();
    struct profile *profile = &trace->profile;
    const uint32_t band = profile_add_place(profile, (struct place){0});
    profile_set_frames(profile, band,
                       &(struct frame){.function = profile_string(profile, "THUNK", 5)}, 1);
    const uint32_t site = profile_add_site(profile, (struct site){.type = band});
    for (uint64_t number = 1; number <= 5; number++) {
        add_snapshot(trace, site, number == 3 ? 900 : number);
    }
    struct summary *summary = fake_summarise(trace);
    assert_int_equal(heap_snapshot_at(&summary->heap, MOMENT_PEAK), 3);
    assert_null(heap_rows(&summary->heap, 2));
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    report_print_text(summary, out);
    report_print_json(summary, out);
    fclose(out);
    assert_true(strstr(text, "900 B  100.0%  THUNK") && strstr(text, "\"peak_bytes\": 900"));
    assert_false(strstr(text, "blocks") || strstr(text, "top_sites"));
    free(text);
    fake_free(summary);
}

TEST(the_peak_is_never_below_a_snapshot_or_the_end) {
    const struct {
        uint64_t end;
        uint64_t snapshot;
        int64_t moment;
    } cases[] = {{50, 100, MOMENT_PEAK}, {101, 100, MOMENT_END}, {101, 102, 1}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct trace *trace = fake_trace_new();
        trace->profile.follows_blocks = true;
        profile_add_site(&trace->profile,
                         (struct site){.at_peak = {100, 1}, .at_end = {cases[index].end, 1}});
        add_snapshot(trace, 1, cases[index].snapshot);
        struct summary *summary = fake_summarise(trace);
        assert_int_equal(heap_resolve(&summary->heap, MOMENT_PEAK), cases[index].moment);
        fake_free(summary);
    }
}

static void free_rows(void *rows) { g_array_unref(rows); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_gets_survivors_until_its_collection_or_the_next_pause),
        cmocka_unit_test(overlapping_pauses_each_get_what_fell_in_them),
        cmocka_unit_test(snapshots_by_band_alone_give_no_sites_and_no_blocks),
        cmocka_unit_test(the_peak_is_never_below_a_snapshot_or_the_end),
    };
    all_rows = g_ptr_array_new_with_free_func(free_rows);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_ptr_array_unref(all_rows);
    return failures;
}
