/* Following OCaml's rings, with the test in the runtime's place so that nothing is left to timing.
 */
#include "unit.h"

#include "model/record.h"
#include "read/ocaml/ring.h"
#include "read/ocaml/ring_copy.h"
#include "read/open.h"

#include <sys/uio.h>
#include <unistd.h>

enum { WORDS = 64, RECORD_WORDS = 4 };

struct runtime {
    struct {
        struct ring_layout layout;
        struct ring_ends ends;
        char padding[RING_HEADER_SIZE - sizeof(struct ring_ends)];
        uint64_t words[WORDS];
    } file;
    uint64_t written;
    char *path;
    int descriptor;
    struct ring_copy *copy;
};

/* Each record is a counter whose value and time are its number, from 1. */
static void emit(struct runtime *runtime, int count) {
    struct ring_ends *ends = &runtime->file.ends;
    while (count--) {
        uint64_t *record = &runtime->file.words[ends->tail % WORDS];
        ends->tail += RECORD_WORDS;
        ends->head += ends->tail - ends->head == WORDS ? RECORD_WORDS : 0;
        record[0] = ring_header_of(RING_COUNTER, RECORD_WORDS);
        record[1] = record[2] = ++runtime->written;
    }
    const struct iovec whole = {&runtime->file, sizeof runtime->file};
    assert_int_equal(pwritev(runtime->descriptor, &whole, 1, 0), whole.iov_len);
}

static void start(struct runtime *runtime) {
    const uint64_t header = sizeof runtime->file.layout;
    *runtime = (struct runtime){.file.layout = {1, 1, RING_HEADER_SIZE, sizeof runtime->file.words,
                                                WORDS, header, header + RING_HEADER_SIZE, 0}};
    runtime->descriptor = g_file_open_tmp(NULL, &runtime->path, NULL);
    emit(runtime, 0);
    assert_null(ring_copy_open(runtime->path, g_get_tmp_dir()));
    emit(runtime, 1);
    runtime->copy = ring_copy_open(runtime->path, g_get_tmp_dir());
    assert_true(ring_copy_poll(runtime->copy));
}

static void expect_saved(struct runtime *runtime, uint64_t sum, uint64_t gaps,
                         uint64_t lost_words) {
    assert_true(ring_copy_save(runtime->copy, runtime->path, NULL));
    struct trace *trace = trace_open(runtime->path, &(struct read_options){0}, NULL);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        for (const struct record *record = batch; record < batch + count; record++) {
            sum -= record->role == ROLE_GAUGE ? record->values[0].number : 0;
            gaps -= record->role == ROLE_GAP;
        }
    }
    assert_int_equal(sum, 0);
    assert_int_equal(gaps, 0);
    assert_int_equal(trace->counters->len ? g_array_index(trace->counters, struct counter, 0).total
                                          : 0,
                     lost_words);
    trace_free(trace);
    ring_copy_free(runtime->copy);
    close(runtime->descriptor);
    unlink(runtime->path);
    g_free(runtime->path);
}

static void a_ring_that_is_polled_in_time_loses_nothing(void **state G_GNUC_UNUSED) {
    struct runtime runtime;
    start(&runtime);
    for (int round = 0; round < 111; round++) {
        emit(&runtime, 9);
        assert_true(ring_copy_poll(runtime.copy));
        assert_false(ring_copy_poll(runtime.copy));
    }
    expect_saved(&runtime, 1000 * 1001 / 2, 0, 0);
}

static void overtaking_leaves_a_gap(void **state G_GNUC_UNUSED) {
    struct runtime runtime;
    start(&runtime);
    emit(&runtime, 17); /* the ring holds 15, so 2 and 3 are lost */
    ring_copy_poll(runtime.copy);
    expect_saved(&runtime, 18 * 19 / 2 - 2 - 3, 1, UINT64_C(2) * RECORD_WORDS);
}

static void a_ring_may_start_again(void **state G_GNUC_UNUSED) {
    struct runtime runtime;
    start(&runtime);
    runtime.file.ends = (struct ring_ends){0};
    emit(&runtime, 4);
    ring_copy_poll(runtime.copy);
    expect_saved(&runtime, 5 * 6 / 2, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_that_is_polled_in_time_loses_nothing),
        cmocka_unit_test(overtaking_leaves_a_gap),
        cmocka_unit_test(a_ring_may_start_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
