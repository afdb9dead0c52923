/* The .tmk reader, on files that a recorder makes only rarely, or never. */
#include "unit.h"

#include "analyse/summary.h"
#include "fake_file.h"
#include "format/checksum.h"
#include "present/dump.h"
#include "present/report/report.h"

#include <inttypes.h>
#include <unistd.h>

enum { STEP = RECORD_FIRST_DECLARED, NOTE, PAUSE, PHASE, GAUGE, COUNTER, FUTURE, UNDECLARED };
enum { STEP_WORDS = 3, END_TICKS = 1000000 };

static struct fake_file declare(uint64_t process_flags) {
    static const char *const declarations[] = {
        "event\tstep\tk\tnumber u64\n",
        "event\tnote\tk\tkept interned\tlevel enum low, high\ttext str\n",
        "pause\tpause\tphase\n",
        "phase\tphase\tphase\n",
        "gauge\tgauge\tgauge\tvalue u64\n",
        "counter\tcounter\tcounter\n",
        "future\tfuture\tk\n",
    };
    struct fake_file file = fake_file_new(process_flags);
    for (size_t index = 0; index < G_N_ELEMENTS(declarations); index++) {
        fake_record(&file, RECORD_TYPE, VARIANT_UNTIMED, WORDS(STEP + index, 1),
                    declarations[index]);
    }
    fake_record(&file, RECORD_STRING, VARIANT_UNTIMED, WORDS(1), "one");
    fake_record(&file, RECORD_LABEL, VARIANT_TIMED, WORDS(END_TICKS, 7, 0x10, 1), NULL);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){0});
    return file;
}

static void close_file(struct fake_file *file) {
    fake_chunk(file, CHUNK_TOTALS, WORDS(END_TICKS, END_TICKS, 0, 42));
    fake_status(file, CHUNK_END, (struct status_chunk){0}, END_TICKS);
}

static void add(struct fake_file *file, uint32_t number, enum variant variant, uint64_t ticks) {
    fake_record(file, number, variant, (uint64_t[]){ticks, 0}, number == STEP ? 2 : 1, NULL);
}

/* Steps `first` to `last` of stream 1, with their numbers as their times. */
static size_t add_steps(struct fake_file *file, enum chunk_kind kind, uint64_t first,
                        uint64_t last) {
    for (uint64_t ticks = first; ticks <= last; ticks++) {
        add(file, STEP, VARIANT_TIMED, ticks);
    }
    return fake_piece(
        file, kind,
        (struct piece){.stream = 1, .position = first * STEP_WORDS, .ticks = first, .thread = 7});
}

/* Each record as "time:name", with "@thread" unless that is 7. The closing label is left off. */
static void assert_records(struct trace *trace, const char *expected) {
    g_autoptr(GString) found = g_string_new("");
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        for (const struct record *record = batch; record < batch + count; record++) {
            const uint64_t id = trace_thread(trace, record->thread)->id;
            if (record->role != ROLE_LABEL) {
                g_string_append_printf(found, " %" PRIu64 ":%s", record->time_ns,
                                       record->type->name);
            }
            if (record->role != ROLE_LABEL && id != 7) {
                g_string_append_printf(found, "@%" PRIu64, id);
            }
        }
    }
    assert_string_equal(g_strchug(found->str), expected);
}

static struct trace *read_file(struct fake_file *file, bool only_count, const char *expected) {
    struct trace *trace = fake_open(file, file->bytes->len, only_count, NULL);
    fake_file_free(file);
    assert_records(trace, expected);
    return trace;
}

/* Frees the trace. With NULL, it must be complete and have no warning. */
static void assert_warning(struct trace *trace, const char *words) {
    g_ptr_array_add(trace->warnings, NULL);
    g_autofree char *all = g_strjoinv(" ", (char **)trace->warnings->pdata);
    if (trace->complete == (words != NULL) || (words ? !strstr(all, words) : *all)) {
        fail_msg("the warnings are: %s", all);
    }
    trace_free(trace);
}

TEST(streams_merge_by_time_and_then_by_lane) {
    struct fake_file file = declare(0);
    add(&file, STEP, VARIANT_TIMED, 10);
    fake_record(&file, GAUGE, VARIANT_UNTIMED, WORDS(5), NULL);
    fake_record(&file, RECORD_THREAD, VARIANT_TIMED, WORDS(20, UINT64_C(1) << 32 | 7), NULL);
    add(&file, STEP, VARIANT_TIMED, 20);
    add(&file, STEP, VARIANT_TIMED, 19);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .thread = 7});
    add(&file, PAUSE, VARIANT_TIMED, 5);
    add(&file, PAUSE, VARIANT_END, 20);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 2, .lane = 2, .thread = 8});
    close_file(&file);
    struct trace *trace =
        read_file(&file, false, "5:pause@8 10:step 10:gauge 20:pause@8 20:step 20:step");
    assert_int_equal(trace->threads->len, 3);
    assert_int_equal(g_array_index(trace->counters, struct counter, 0).total, 42);
    assert_warning(trace, NULL);
}

TEST(each_position_is_read_once_past_holes) {
    for (int only_count = 0; only_count < 2; only_count++) {
        struct fake_file file = declare(0);
        add_steps(&file, CHUNK_LIVE_BUFFER, 2, 5);
        add_steps(&file, CHUNK_RECORDS, 2, 3);
        g_byte_array_append(file.bytes, (uint8_t[8000]){0}, 8000);
        add_steps(&file, CHUNK_RECORDS, 0, 0);
        add_steps(&file, CHUNK_RECORDS, 0, 1);
        close_file(&file);
        struct trace *trace = read_file(
            &file, only_count, only_count ? "" : "0:step 1:step 2:step 3:step 4:step 5:step");
        uint64_t events = 0;
        for (guint index = 0; index < trace->types->len; index++) {
            events += ((struct record_type *)trace->types->pdata[index])->event_count;
        }
        assert_int_equal(events, 6);
        assert_warning(trace, NULL);
    }
}

TEST(a_sealed_piece_goes_before_a_live_one_unless_it_is_damaged) {
    for (int damaged = 0; damaged < 2; damaged++) {
        struct fake_file file = declare(0);
        const size_t live = add_steps(&file, CHUNK_LIVE_BUFFER, 0, 1);
        const size_t sealed = add_steps(&file, CHUNK_RECORDS, 0, 1);
        file.bytes->data[live + sizeof(struct piece) + (STEP_WORDS + 1) * sizeof(uint64_t)] = 9;
        file.bytes->data[sealed + sizeof(struct records_chunk)] ^= damaged;
        close_file(&file);
        assert_warning(read_file(&file, false, damaged ? "0:step 9:step" : "0:step 1:step"),
                       damaged ? "damaged" : NULL);
    }
}

TEST(missing_positions_are_a_gap) {
    struct fake_file file = declare(0);
    add_steps(&file, CHUNK_RECORDS, 1, 2);
    add_steps(&file, CHUNK_RECORDS, 5, 5);
    close_file(&file);
    assert_warning(read_file(&file, false, "1:gap 1:step 2:step 2:gap 5:step"), "missing");
}

TEST(a_buffer_that_is_reused_during_the_read_is_not_believed) {
    struct fake_file file = declare(0);
    add_steps(&file, CHUNK_RECORDS, 0, 0);
    const size_t live = add_steps(&file, CHUNK_LIVE_BUFFER, 1, 2);
    int descriptor = -1;
    struct trace *trace = fake_open(&file, file.bytes->len, false, &descriptor);
    assert_int_equal(pwrite(descriptor, "\x09", 1, live + offsetof(struct piece, position)), 1);
    assert_records(trace, "0:step 0:gap");
    assert_warning(trace, "changed while");
    close(descriptor);
    fake_file_free(&file);
}

TEST(a_file_may_shrink_during_the_read) {
    struct fake_file file = declare(0);
    add_steps(&file, CHUNK_RECORDS, 0, 0);
    const size_t second = add_steps(&file, CHUNK_RECORDS, 1, 2);
    close_file(&file);
    int descriptor = -1;
    struct trace *trace = fake_open(&file, file.bytes->len, false, &descriptor);
    assert_int_equal(ftruncate(descriptor, second), 0);
    assert_records(trace, "0:step 0:gap");
    assert_warning(trace, "cut short");
    close(descriptor);
    fake_file_free(&file);
}

TEST(counting_keeps_the_times_that_events_give) {
    struct fake_file file = declare(0);
    add(&file, STEP, VARIANT_TIMED, 10);
    fake_record(&file, GAUGE, VARIANT_UNTIMED, WORDS(5), NULL);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .thread = 7});
    add(&file, STEP, VARIANT_TIMED, 2 * END_TICKS);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .position = 5, .thread = 7});
    struct trace *trace = read_file(&file, true, "10:gauge");
    assert_int_equal(trace->duration_ns, 2 * END_TICKS);
    assert_warning(trace, "never closed");
}

TEST(what_is_newer_is_skipped_and_what_is_undefined_is_counted) {
    struct fake_file file = declare(0);
    add(&file, FUTURE, VARIANT_TIMED, 1);
    add(&file, RECORD_FIRST_DECLARED - 1, VARIANT_TIMED, 2);
    add(&file, UNDECLARED, VARIANT_TIMED, 3);
    fake_record(&file, STEP, VARIANT_TIMED, WORDS(4, 1, 2), NULL);
    add(&file, PAUSE, VARIANT_TIMED, 5);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .thread = 7});
    fake_chunk(&file, 77, WORDS(1, 2, 3));
    close_file(&file);
    assert_warning(read_file(&file, false, "5:pause"), ": 2 in all");
}

TEST(flight_mode_drops_what_other_threads_have_overwritten) {
    struct fake_file file = declare(PROCESS_FLIGHT);
    add(&file, PAUSE, VARIANT_TIMED, 10);
    add(&file, PAUSE, VARIANT_END, 11);
    fake_record(&file, RECORD_RECORDING, VARIANT_TIMED, WORDS(12, 7, 1, 1), NULL);
    add(&file, PAUSE, VARIANT_TIMED, 25);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 1, .lane = 2, .thread = 7});
    add(&file, PHASE, VARIANT_TIMED, 26);
    add(&file, PHASE, VARIANT_END, 31);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){.stream = 2, .lane = 1, .thread = 7});
    add(&file, PAUSE, VARIANT_TIMED, 20);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){3, 2, 900, 20, 8, 0});
    add(&file, PHASE, VARIANT_TIMED, 30);
    fake_piece(&file, CHUNK_RECORDS, (struct piece){4, 1, 900, 30, 8, 0});
    close_file(&file);
    struct trace *trace =
        read_file(&file, false, "12:recording 20:pause@8 25:pause 30:phase@8 31:phase");
    assert_true(trace->overwritten && trace->pauses_from_ns == 20 && trace->phases_from_ns == 30);
    assert_warning(trace, NULL);
}

TEST(counters_of_an_open_trace_are_exact_or_dated_or_left_out) {
    const struct {
        struct status_chunk status;
        bool flushed;
        uint64_t total;
        const char *warning;
    } cases[] = {
        {{.cell_chunks = 2}, true, 30, "never closed"},
        {{.cell_chunks = 3}, true, 4, "stood at 0.000500 s"},
        {{.cell_chunks = 2, .flags = STATUS_PRIVATE_CELLS}, true, 4, "private memory"},
        {{.cell_chunks = 3}, false, 0, "left out"},
        {{.cell_chunks = 2, .flags = STATUS_TOO_MANY_DECLARED}, false, 30, "past the limit"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct fake_file file = declare(0);
        fake_status(&file, CHUNK_LIVE_STATUS, cases[index].status, END_TICKS);
        fake_chunk(&file, CHUNK_LIVE_CELLS, WORDS(0, 99, 10));
        fake_chunk(&file, CHUNK_LIVE_CELLS, WORDS(UINT64_C(8) << 32 | 1, 99, 20));
        if (cases[index].flushed) {
            fake_chunk(&file, CHUNK_TOTALS, WORDS(500000, 500000, 0, 4));
        }
        struct trace *trace = read_file(&file, false, "");
        assert_int_equal(trace->counters->len, cases[index].total != 0);
        if (cases[index].total) {
            assert_int_equal(g_array_index(trace->counters, struct counter, 0).total,
                             cases[index].total);
        }
        assert_warning(trace, cases[index].warning);
    }
}

static struct fake_file make_one_of_each(void) {
    struct fake_file file = declare(PROCESS_PAUSED);
    for (uint32_t stream = 1; stream <= 2; stream++) {
        fake_record(&file, RECORD_RECORDING, VARIANT_TIMED, WORDS(1, stream, 1, 1), NULL);
        add(&file, PAUSE, VARIANT_TIMED, 2);
        fake_record(&file, NOTE, VARIANT_TIMED, WORDS(3, 1, 1), "some text");
        fake_record(&file, GAUGE, VARIANT_TIMED, WORDS(4, 5), NULL);
        fake_record(&file, RECORD_SAMPLE, VARIANT_UNTIMED, WORDS(1, 5), NULL);
        add(&file, PAUSE, VARIANT_END, 5);
        fake_piece(&file, stream == 1 ? CHUNK_RECORDS : CHUNK_LIVE_BUFFER,
                   (struct piece){.stream = stream, .thread = stream});
    }
    fake_chunk(&file, CHUNK_LIVE_CELLS, WORDS(0, 0, 5));
    close_file(&file);
    return file;
}

/* Takes it through both outputs, checking what the model promises. Returns if it is complete. */
static bool read_anyhow(const struct fake_file *file, size_t size, bool only_count) {
    struct trace *trace = fake_open(file, size, only_count, NULL);
    FILE *out = fopen("/dev/null", "w");
    struct filter filter;
    filter_init(&filter);
    struct dump *dump = dump_new(trace, &filter, DUMP_TEXT, out);
    struct summary *summary = summary_new(trace);
    const struct record *batch = NULL;
    uint64_t time_ns = 0;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        for (size_t index = 0; index < count; time_ns = batch[index++].time_ns) {
            assert_true(batch[index].time_ns >= time_ns &&
                        batch[index].thread < trace->threads->len);
        }
        summary_add(summary, batch, count);
        dump_add(dump, batch, count);
    }
    summary_finish(summary);
    report_print_text(summary, out);
    const bool complete = trace->complete;
    assert_true(trace->duration_ns >= time_ns && (complete || trace->warnings->len));
    summary_free(summary);
    dump_free(dump);
    filter_clear(&filter);
    fclose(out);
    trace_free(trace);
    return complete;
}

TEST(a_cut_at_any_byte_is_noticed) {
    struct fake_file file = make_one_of_each();
    for (size_t size = sizeof(struct file_header); size <= file.bytes->len; size++) {
        assert_int_equal(read_anyhow(&file, size, size % 2), size == file.bytes->len);
    }
    fake_file_free(&file);
}

static void mend_checks(struct chunk_header *header) {
    if (header->kind == CHUNK_RECORDS || header->kind == CHUNK_LIVE_BUFFER) {
        struct piece *piece = (struct piece *)(header + 1);
        piece->check = piece_check(piece);
    }
    *header = tmk_chunk_header(header->kind, header + 1, header->size);
}

TEST(nonsense_under_valid_checksums_does_no_harm) {
    struct fake_file file = make_one_of_each();
    for (size_t offset = sizeof(struct file_header); offset < file.bytes->len;) {
        struct chunk_header *header = (struct chunk_header *)(file.bytes->data + offset);
        uint8_t *payload = (uint8_t *)(header + 1);
        for (size_t change = 0; change < 2 * header->size; change++) {
            const uint8_t before = payload[change / 2];
            payload[change / 2] ^= change % 2 ? 0xff : 1;
            mend_checks(header);
            read_anyhow(&file, file.bytes->len, change % 3 == 0);
            payload[change / 2] = before;
        }
        mend_checks(header);
        offset += sizeof *header + header->size;
    }
    assert_true(read_anyhow(&file, file.bytes->len, false));
    fake_file_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_merge_by_time_and_then_by_lane),
        cmocka_unit_test(each_position_is_read_once_past_holes),
        cmocka_unit_test(a_sealed_piece_goes_before_a_live_one_unless_it_is_damaged),
        cmocka_unit_test(missing_positions_are_a_gap),
        cmocka_unit_test(a_buffer_that_is_reused_during_the_read_is_not_believed),
        cmocka_unit_test(a_file_may_shrink_during_the_read),
        cmocka_unit_test(counting_keeps_the_times_that_events_give),
        cmocka_unit_test(what_is_newer_is_skipped_and_what_is_undefined_is_counted),
        cmocka_unit_test(flight_mode_drops_what_other_threads_have_overwritten),
        cmocka_unit_test(counters_of_an_open_trace_are_exact_or_dated_or_left_out),
        cmocka_unit_test(a_cut_at_any_byte_is_noticed),
        cmocka_unit_test(nonsense_under_valid_checksums_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
