/* The figures and the two forms of a report, from traces with known contents. */
#include "fake_trace.h"
#include "present/report/report.h"
#include "present/units.h"
#include "unit.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>

#define SECOND UINT64_C(1000000000)

static char *print(const struct summary *summary, void (*printer)(const struct summary *, FILE *)) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    printer(summary, out);
    fclose(out);
    assert_true(g_utf8_validate(text, (gssize)size, NULL));
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        assert_true(*next == '\n' || g_unichar_isprint(g_utf8_get_char(next)));
    }
    return text;
}

/* Takes pairs of a JSON pointer and its compact value, which is "null" for a missing key. */
static void check_json(struct trace *trace, const char *const *pairs) {
    struct summary *summary = fake_summarise(trace);
    g_autofree char *text = print(summary, report_print_json);
    json_object *report = json_tokener_parse(text);
    assert_non_null(report);
    for (; *pairs; pairs += 2) {
        json_object *value = NULL;
        json_pointer_get(report, pairs[0], &value);
        assert_string_equal(json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN),
                            pairs[1]);
    }
    json_object_put(report);
    fake_free(summary);
}

#define CHECK_JSON(trace, ...) check_json(trace, (const char *const[]){__VA_ARGS__, NULL})

static void add_collection(struct trace *trace, uint64_t time_ns, const struct text *reason,
                           uint64_t generation, uint64_t live, uint64_t allocated) {
    struct record_type *type = fake_type(trace, "collection", FIELD_TEXT);
    union value values[COLLECTION_FIELD_COUNT] = {{.text = reason}};
    for (size_t field = 1; field < COLLECTION_FIELD_COUNT; field++) {
        record_type_add_field(type, "figure", FIELD_BYTES);
        values[field].number = FIGURE_UNKNOWN;
    }
    values[COLLECTION_GENERATION].number = generation;
    values[COLLECTION_LIVE].number = live;
    values[COLLECTION_ALLOCATED].number = allocated;
    fake_add(trace, time_ns, 0, ROLE_COLLECTION, type, values);
}

TEST(an_empty_trace_gives_no_figures) {
    CHECK_JSON(fake_trace_new(), "",
               "{\"format\":\"fake\",\"complete\":true,\"lost_events\":0,\"findings\":[],"
               "\"events\":0,\"event_counts\":{}}");
}

TEST(collections_give_only_what_they_know) {
    const struct text full = {"full", 4, false};
    struct trace *trace = fake_trace_new();
    add_collection(trace, 1 * SECOND, &full, 0, 50, 1000);
    add_collection(trace, 2 * SECOND, &full, 0, 70, 3000);
    fake_add_steps(trace, "3000000000( 8000000000)");
    add_collection(trace, 9 * SECOND, &full, 1, 60, 90000);
    add_collection(trace, 11 * SECOND, &(struct text){0}, FIGURE_UNKNOWN, FIGURE_UNKNOWN, 8000);
    CHECK_JSON(trace, "/collections", "4", "/max_live_bytes", "70", "/last_live_bytes", "60",
               "/allocated_bytes", "102000", "/allocated_bytes_per_second", "3000", "/copied_bytes",
               "null", "/max_heap_bytes", "null", "/promoted_bytes_per_second", "null",
               "/recording/paused_ns", "5000000000", "/collection_groups",
               "[{\"reason\":\"full\",\"generation\":0,\"count\":2},{\"count\":1},"
               "{\"reason\":\"full\",\"generation\":1,\"count\":1}]");
}

TEST(types_of_one_name_add_up) {
    struct trace *trace = fake_trace_new();
    fake_type(trace, "step", FIELD_TEXT)->event_count = 2;
    fake_type(trace, "step", FIELD_REAL)->event_count = 3;
    fake_type(trace, "\xfe", FIELD_REAL)->event_count = 1;
    fake_type(trace, "\xff", FIELD_REAL)->event_count = 1;
    fake_add(trace, 1, 0, ROLE_GAUGE, fake_type(trace, "level", FIELD_UNSIGNED),
             &(union value){UINT64_MAX});
    fake_add(trace, 2, 0, ROLE_GAUGE, fake_type(trace, "level", FIELD_SIGNED),
             &(union value){.signed_number = -2});
    for (uint64_t total = 4; total <= 5; total++) {
        struct counter counter = {.type = fake_type(trace, "ticks", FIELD_UNSIGNED),
                                  .total = total};
        g_array_append_val(trace->counters, counter);
    }
    CHECK_JSON(trace, "/events", "7", "/event_counts", "{\"step\":5,\"\xef\xbf\xbd\":2}",
               "/counters/ticks", "{\"sum\":9}", "/counters/level/min", "-2", "/counters/level/max",
               "18446744073709551615", "/counters/level/sum", "18446744073709551613");
}

TEST(a_gauge_that_is_no_number_leaves_json_valid) {
    struct trace *trace = fake_trace_new();
    struct record_type *load = fake_type(trace, "load", FIELD_REAL);
    fake_add(trace, 1, 0, ROLE_GAUGE, load, &(union value){.real = NAN});
    fake_add(trace, 2, 0, ROLE_GAUGE, load, &(union value){.real = 0.25});
    fake_add(trace, 3, 0, ROLE_GAUGE, load, &(union value){.real = INFINITY});
    CHECK_JSON(trace, "/counters/load", "{\"count\":3,\"min\":0.25}");
}

/* Every name is long, wide and full of control characters, and every figure is huge. */
static struct trace *awkward_trace(void) {
    static const char name[] =
        "P\x1b[2J\n\xc2\x9b\xe2\x80\xae\xff\x7f\"\\世界世界世界世界世界世界世界"
        "世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界";
    static const struct text text = {name, sizeof name, false};
    struct trace *trace = fake_trace_new();
    trace->program = g_strdup(name);
    trace->lost_events = 1234;
    trace->writer_ns = 7000;
    trace->flight = trace->overwritten = true;
    trace_warn(trace, "Damage in %s", name);
    g_autofree char *steps =
        g_strdup_printf("0+%s 1+%s 9-%s 9000000000000-%s", name, name, name, name);
    fake_add_steps(trace, steps);
    trace_thread(trace, 0)->name = g_strdup(name);
    uint64_t end_ns = 9000 * SECOND;
    add_collection(trace, end_ns, &text, UINT64_MAX - 1, UINT64_MAX - 1, UINT64_MAX - 1);
    struct record_type *type = trace_add_type(trace, name, name, "");
    record_type_add_field(type, name, FIELD_SIGNED);
    type->event_count = UINT64_MAX - 1;
    type->switched_off = true;
    fake_add(trace, end_ns, 0, ROLE_GAUGE, type, &(union value){.signed_number = INT64_MIN});
    fake_add(trace, end_ns, 0, ROLE_OVERHEAD, type, &(union value){2500});
    fake_add_steps(trace, "9000000000000( 9002000000000)");
    struct bin bucket = {UINT64_MAX / 2, UINT64_MAX, UINT64_MAX - 1};
    g_array_append_val(trace->size_buckets, bucket);
    return trace;
}

TEST(any_text_fits_a_terminal_and_owns_up) {
    struct summary *summary = fake_summarise(awkward_trace());
    g_autofree char *text = print(summary, report_print_text);
    int width = 0;
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        width = *next == '\n' ? 0 : width + 1 + g_unichar_iswide(g_utf8_get_char(next));
        assert_in_range(width, 0, 80);
    }
    const char *const phrases[] = {"Warning: Damage",
                                   "Lost events: 1,234",
                                   "Kinds off",
                                   "Paused for 2.00 s",
                                   "overwrote the oldest",
                                   "2.50 us",
                                   "7.00 us"};
    for (size_t index = 0; index < G_N_ELEMENTS(phrases); index++) {
        assert_non_null(strstr(text, phrases[index]));
    }
    fake_free(summary);
}

TEST(any_text_gives_valid_json) {
    CHECK_JSON(awkward_trace(), "/lost_events", "1234", "/recording/overwritten", "true",
               "/recording/stall_ns", "2500", "/recording/writer_ns", "7000");
}

TEST(units_round_up_into_the_next) {
    assert_string_equal(units_duration(999).text, "999 ns");
    assert_string_equal(units_duration(9996).text, "10.0 us");
    assert_string_equal(units_duration(999600).text, "1.00 ms");
    assert_string_equal(units_duration(7200 * SECOND).text, "7200 s");
    assert_string_equal(units_bytes(1536).text, "1.50 KiB");
    assert_string_equal(units_count(1234567).text, "1,234,567");
    assert_string_equal(units_percent(0.99999).text, ">99.9%");
    assert_string_equal(units_percent(0.00001).text, "<0.1%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_trace_gives_no_figures),
        cmocka_unit_test(collections_give_only_what_they_know),
        cmocka_unit_test(types_of_one_name_add_up),
        cmocka_unit_test(a_gauge_that_is_no_number_leaves_json_valid),
        cmocka_unit_test(any_text_fits_a_terminal_and_owns_up),
        cmocka_unit_test(any_text_gives_valid_json),
        cmocka_unit_test(units_round_up_into_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
