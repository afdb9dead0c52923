/* The reader of the call tree and its rows, on files that no sound recorder makes. */
#include "unit.h"

#include "fake_file.h"
#include "fake_trace.h"
#include "format/tree.h"
#include "present/heap.h"
#include "present/report/report.h"

enum { END_TICKS = 1000000, HERE = FIRST_RECORDED_PLACE, PLACES = 4, HEADER_WORDS = 4 };

static uint64_t key_of(uint64_t node, uint64_t point, uint64_t target) {
    return (node << PLACE_BITS | point) << PLACE_BITS | target;
}

static struct fake_file begin_file(void) {
    struct fake_file file = fake_file_new(0);
    fake_record(&file, RECORD_STRING, VARIANT_UNTIMED, WORDS(1), "f");
    for (uint64_t place = HERE; place < HERE + PLACES; place++) {
        fake_record(&file, RECORD_PLACE, VARIANT_UNTIMED, WORDS(place, place % 3, 1, 1, place, 0),
                    NULL);
    }
    fake_piece(&file, CHUNK_RECORDS, (struct piece){0});
    return file;
}

static void add_table(struct fake_file *file, enum table_number table, uint64_t first_word,
                      const void *entries, size_t size) {
    const size_t count = HEADER_WORDS + size / sizeof(uint64_t);
    g_autofree uint64_t *words = g_new(uint64_t, count);
    memcpy(words, &(struct table_chunk){table, first_word, {END_TICKS, END_TICKS}},
           sizeof(struct table_chunk));
    memcpy(words + HEADER_WORDS, entries, size);
    fake_chunk(file, CHUNK_TABLE, words, count);
}

static void add_summary(struct fake_file *file, uint64_t nodes, uint64_t sites) {
    add_table(file, TABLE_SUMMARY, 0, &(struct tree_summary){.nodes = nodes, .sites = sites},
              sizeof(struct tree_summary));
}

static struct summary *summarise(struct fake_file *file) {
    fake_status(file, CHUNK_END, (struct status_chunk){.flags = STATUS_HAS_TABLES}, END_TICKS);
    struct trace *trace = fake_open(file, file->bytes->len, true, NULL);
    fake_file_free(file);
    return fake_summarise(trace);
}

static bool warns(const struct summary *summary, const char *words) {
    const GPtrArray *warnings = summary->trace->warnings;
    bool found = false;
    for (guint index = 0; index < warnings->len; index++) {
        found |= strstr(warnings->pdata[index], words) != NULL;
    }
    return found;
}

TEST(equal_paths_add_up_whatever_their_order) {
    struct fake_file file = begin_file();
    const struct node_entry nodes[] = {{0},
                                       {0},
                                       {key_of(3, HERE, HERE), 1},
                                       {key_of(ROOT_NODE, 0, HERE), 2},
                                       {key_of(ROOT_NODE, 0, HERE), 4},
                                       {key_of(4, HERE, HERE), 8}};
    add_summary(&file, G_N_ELEMENTS(nodes), 0);
    add_table(&file, TABLE_NODES, 0, nodes, sizeof nodes);
    struct summary *summary = summarise(&file);
    const struct profile *profile = &summary->trace->profile;
    assert_true(summary->trace->complete && profile->nodes->len == 3);
    assert_true(profile_node(profile, 1)->calls == 6 && profile_node(profile, 2)->calls == 9);
    fake_free(summary);
}

TEST(a_circle_of_nodes_is_cut_and_keeps_its_counts) {
    struct fake_file file = begin_file();
    const struct node_entry nodes[] = {
        {0}, {0}, {key_of(3, HERE, HERE), 1}, {key_of(2, 0, HERE), 2}, {key_of(4, 0, HERE + 1), 4}};
    add_summary(&file, G_N_ELEMENTS(nodes), 0);
    add_table(&file, TABLE_NODES, 0, nodes, sizeof nodes);
    struct summary *summary = summarise(&file);
    assert_true(!summary->trace->complete && warns(summary, "broken"));
    assert_int_equal(summary->heap.calls, 7);
    fake_free(summary);
}

TEST(a_table_that_is_short_or_absent_gets_a_warning) {
    const uint64_t claims[] = {3, UINT64_MAX, 0};
    for (size_t index = 0; index < G_N_ELEMENTS(claims); index++) {
        struct fake_file file = begin_file();
        const struct site_entry sites[] = {
            {0}, {.key = key_of(ROOT_NODE, HERE, 0), .blocks = 1, .bytes = 8}};
        if (claims[index]) {
            add_summary(&file, 0, claims[index]);
        }
        add_table(&file, TABLE_SITES, 0, sites, sizeof sites);
        add_table(&file, TABLE_SITES, UINT64_MAX - 1, sites, sizeof sites);
        struct summary *summary = summarise(&file);
        assert_false(summary->trace->complete);
        assert_true(warns(summary, claims[index] ? "too low" : "left out"));
        assert_int_equal(summary->heap.allocated.bytes, claims[index] ? 8 : FIGURE_UNKNOWN);
        fake_free(summary);
    }
}

static void add_row(struct fake_file *file, uint64_t site, uint64_t bytes) {
    fake_record(file, RECORD_ROW, VARIANT_UNTIMED, WORDS(site, bytes, 1), NULL);
}

TEST(a_snapshot_counts_only_with_all_its_rows) {
    struct fake_file file = begin_file();
    add_summary(&file, 0, 0);
    add_row(&file, 0, 1);
    fake_record(&file, RECORD_SNAPSHOT, VARIANT_TIMED, WORDS(10, 2, 0), NULL);
    add_row(&file, 0, 2);
    add_row(&file, 77, 4);
    fake_record(&file, RECORD_SNAPSHOT, VARIANT_TIMED, WORDS(20, 2, 0), NULL);
    add_row(&file, 0, 8);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .thread = 7});
    add_row(&file, 0, 16);
    fake_record(&file, RECORD_SNAPSHOT, VARIANT_TIMED, WORDS(30, 2, 0), NULL);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .position = 999, .thread = 7});
    struct summary *summary = summarise(&file);
    assert_int_equal(summary->heap.snapshots->len, 1);
    assert_int_equal(g_array_index(summary->heap.snapshots, struct snapshot, 0).live.bytes, 6);
    assert_true(warns(summary, "rows are missing: 2") &&
                warns(summary, "sites that the file lacks"));
    fake_free(summary);
}

enum { ENTRIES = 24 };

static uint64_t any_figure(GRand *random) {
    const uint64_t small = g_rand_int(random) % ENTRIES;
    return g_rand_int(random) % 4 ? small : (UINT64_MAX >> g_rand_int(random) % 2) - small;
}

static void add_nonsense(struct fake_file *file, GRand *random, enum table_number table,
                         size_t entry_words) {
    uint64_t words[ENTRIES * sizeof(struct site_entry) / sizeof(uint64_t)];
    for (size_t index = 0; index < ENTRIES * entry_words; index++) {
        words[index] = index % entry_words ? any_figure(random)
                                           : key_of(any_figure(random), g_rand_int(random) % 9,
                                                    g_rand_int(random) % 9);
    }
    add_table(file, table, 0, words, ENTRIES * entry_words * sizeof *words);
}

static void print_every_view(const struct summary *summary, FILE *out) {
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(struct heap_view));
    g_array_set_clear_func(views, heap_view_clear);
    for (unsigned choice = 0; choice < MEASURE_COUNT * 3 * BY_SYMBOL; choice++) {
        const struct measure measure =
            heap_view_usual_measure(&summary->heap, choice % MEASURE_COUNT);
        const struct breakdown_plan plan = {.shape = choice / MEASURE_COUNT % 3,
                                            .grouping = choice / MEASURE_COUNT / 3,
                                            .row_limit = 3};
        assert_true(measure_is_known(&summary->heap, measure));
        const struct heap_view view = heap_view_make(&summary->heap, measure, plan);
        g_array_append_val(views, view);
    }
    const struct heap_page page = {summary, views, true, true};
    heap_print_text(&page, out);
    heap_print_json(&page, out);
    report_print_text(summary, out);
    report_print_json(summary, out);
}

TEST(nonsense_does_no_harm_in_any_view) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    FILE *out = fopen("/dev/null", "we");
    for (int round = 0; round < 15; round++) {
        struct fake_file file = begin_file();
        const struct tree_summary claims = {.nodes = ENTRIES,
                                            .sites = ENTRIES,
                                            .side_table = true,
                                            .peak_ticks = any_figure(random)};
        add_table(&file, TABLE_SUMMARY, 0, &claims, sizeof claims);
        add_nonsense(&file, random, TABLE_NODES, sizeof(struct node_entry) / sizeof(uint64_t));
        add_nonsense(&file, random, TABLE_SITES, sizeof(struct site_entry) / sizeof(uint64_t));
        for (uint64_t ticks = 0; ticks < 6; ticks++) {
            add_row(&file, any_figure(random), any_figure(random));
            add_row(&file, any_figure(random), any_figure(random));
            fake_record(&file, ticks % 2 ? RECORD_SNAPSHOT : RECORD_SURVIVORS, VARIANT_TIMED,
                        (uint64_t[]){ticks, 2, any_figure(random)}, 2 + ticks % 2, NULL);
        }
        fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .thread = 7});
        struct summary *summary = summarise(&file);
        print_every_view(summary, out);
        fake_free(summary);
    }
    fclose(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_paths_add_up_whatever_their_order),
        cmocka_unit_test(a_circle_of_nodes_is_cut_and_keeps_its_counts),
        cmocka_unit_test(a_table_that_is_short_or_absent_gets_a_warning),
        cmocka_unit_test(a_snapshot_counts_only_with_all_its_rows),
        cmocka_unit_test(nonsense_does_no_harm_in_any_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
