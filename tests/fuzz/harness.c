#include "harness.h"

#include "present/counters.h"
#include "present/dump.h"
#include "present/heap.h"
#include "present/report.h"
#include "read/open.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_batch(const struct trace *trace, const struct record *batch, size_t count,
                        uint64_t *time_ns) {
    for (const struct record *record = batch; record < batch + count; record++) {
        g_assert_cmpuint(record->time_ns, >=, *time_ns);
        g_assert_cmpuint(record->thread, <, trace->threads->len);
        *time_ns = record->time_ns;
    }
}

static void print_heap(const struct summary *summary, FILE *out) {
    const struct heap *heap = &summary->heap;
    g_autoptr(GArray) views = g_array_new(false, false, sizeof(struct heap_view));
    g_array_set_clear_func(views, heap_view_clear);
    for (enum measure_kind kind = 0; kind < MEASURE_COUNT; kind++) {
        const struct measure measure = heap_view_usual_measure(heap, kind);
        const struct breakdown_plan plan = {
            .grouping = kind == MEASURE_CALLS ? BY_FUNCTION : heap_view_natural_grouping(heap)};
        if (heap_view_is_telling(heap, measure)) {
            const struct heap_view view = heap_view_make(heap, measure, plan);
            g_array_append_val(views, view);
        }
    }
    const struct heap_page page = {.summary = summary, .views = views, .overview = true};
    heap_print_text(&page, out);
    heap_print_json(&page, out);
}

static void print_counters(const struct summary *summary, FILE *out) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    struct counters_page page = {.summary = summary};
    counter_tables_init(&page.tables, summary->trace, all);
    counters_print_text(&page, out);
    counters_print_json(&page, out);
    counter_tables_clear(&page.tables);
}

static bool summarise(const char *path, FILE *out) {
    g_autoptr(GError) error = NULL;
    struct trace *trace =
        trace_open(path, &(struct read_options){.only_count_events = true}, &error);
    g_assert_true(!trace != !error);
    if (!trace) {
        return false;
    }
    struct summary *summary = summary_new(trace);
    const struct record *batch = NULL;
    uint64_t time_ns = 0;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        check_batch(trace, batch, count, &time_ns);
        summary_add(summary, batch, count);
    }
    summary_finish(summary);
    report_print_text(summary, out);
    report_print_json(summary, out);
    print_heap(summary, out);
    print_counters(summary, out);
    summary_free(summary);
    trace_free(trace);
    return true;
}

static void dump_all(const char *path, enum dump_style style, FILE *out) {
    struct trace *trace = trace_open(path, &(struct read_options){0}, NULL);
    if (!trace) {
        return;
    }
    struct filter filter;
    filter_init(&filter);
    struct dump *dump = dump_new(trace, &filter, style, out);
    const struct record *batch = NULL;
    uint64_t time_ns = 0;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        check_batch(trace, batch, count, &time_ns);
        dump_add(dump, batch, count);
    }
    dump_flush(dump);
    dump_free(dump);
    filter_clear(&filter);
    trace_free(trace);
}

bool harness_run(const uint8_t *bytes, size_t size) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    int file = memfd_create("trace", 0);
    FILE *out = fopen("/dev/null", "w");
    if (file < 0 || !out || write(file, bytes, size) != (ssize_t)size) {
        g_error("cannot set up the harness");
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    const bool read = summarise(path, out);
    if (read) {
        dump_all(path, size % 2 ? DUMP_JSON : DUMP_TEXT, out);
    }
    fclose(out);
    close(file);
    return read;
}
