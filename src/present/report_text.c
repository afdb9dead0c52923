/* The report for a terminal. A section appears only if the trace has something for it. */
#include "present/report.h"

#include "present/findings/findings.h"
#include "present/report_heap_text.h"
#include "present/text.h"
#include "present/warnings.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_SHOWN = 5, ROWS_SHOWN = 40, DEEPEST_INDENT = 12 };

static uint32_t rows_shown(const GPtrArray *rows) { return MIN(rows->len, (uint32_t)ROWS_SHOWN); }

static void print_rest(FILE *out, uint32_t count) {
    if (count) {
        fprintf(out, "  and %s more, which --json lists\n", units_count(count).text);
    }
}

/* The files of one run differ at the ends of their paths, which a table would cut off. */
static struct quantity shortened_path(const char *path) {
    enum { PATH_WIDTH = 28 };
    const size_t length = strlen(path);
    const char *rest =
        length > PATH_WIDTH ? g_utf8_find_next_char(path + length - PATH_WIDTH + 2, NULL) : path;
    struct quantity shortened;
    g_snprintf(shortened.text, sizeof shortened.text, "%s%s", rest == path ? "" : "...", rest);
    return shortened;
}

static void print_top(const struct summary *summary, FILE *out) {
    const struct trace *trace = summary->trace;
    g_autoptr(GString) more = g_string_new(NULL);
    if (trace->parts) {
        g_string_printf(more, " in the longest of %s traces", units_count(trace->parts->len).text);
    }
    g_string_append_printf(more, ", %s thread%s", units_count(trace->threads->len).text,
                           plural(trace->threads->len));
    if (summary->events.count) {
        g_string_append_printf(more, ", %s event%s", units_count(summary->events.count).text,
                               plural(summary->events.count));
    }
    g_string_append(more, trace->overwritten ? " (the newest records only)" : "");
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    print_title(summary, more->str, warnings, out);
}

static void print_parts(const struct trace *trace, FILE *out) {
    if (!trace->parts) {
        return;
    }
    print_heading(out, "Traces");
    struct table *table = table_new("lrrrrr");
    TABLE_ADD(table, "file", "length", "pauses", "max", "share", "peak");
    const uint32_t shown = MIN(trace->parts->len, (uint32_t)ROWS_SHOWN);
    for (uint32_t index = 0; index < shown; index++) {
        const struct trace_part *part = trace_part(trace, index);
        TABLE_ADD(table, shortened_path(part->path).text,
                  units_duration(part->duration_ns ? part->duration_ns : FIGURE_UNKNOWN).text,
                  units_count(part->times_pauses ? part->pause_count : FIGURE_UNKNOWN).text,
                  units_duration(part->max_pause_ns).text,
                  isnan(part->collector_share) ? "-" : units_percent(part->collector_share).text,
                  units_bytes(part->peak_bytes).text);
    }
    table_finish(table, out);
    print_rest(out, trace->parts->len - shown);
}

static void print_pauses(const struct summary *summary, FILE *out) {
    const struct distribution *durations = &summary->pauses.all.durations;
    print_heading(out, "Pauses");
    if (!durations->count) {
        fputs("  None were recorded.\n", out);
        return;
    }
    struct table *table = table_new("rrrrrrr");
    TABLE_ADD(table, "count", "total", "p50", "p90", "p99", "p99.9", "max");
    TABLE_ADD(table, units_count(durations->count).text, units_duration(durations->total).text,
              units_duration(distribution_percentile(durations, 500)).text,
              units_duration(distribution_percentile(durations, 900)).text,
              units_duration(distribution_percentile(durations, 990)).text,
              units_duration(distribution_percentile(durations, 999)).text,
              units_duration(durations->max).text);
    table_finish(table, out);
    double share = 0;
    if (summary_collector_share(summary, &share)) {
        layout_paragraph(out, INDENT, INDENT, "Collector share: %s (%s of %s recorded).",
                         units_percent(share).text,
                         units_duration(summary->utilisation.paused_ns).text,
                         units_duration(summary->utilisation.recorded_ns).text);
    }
    const struct phase_times *stopping = &summary->phases.stopping;
    if (stopping->count) {
        layout_paragraph(out, INDENT, INDENT, "Stopping the threads: %s in all, %s at most.",
                         units_duration(stopping->total_ns).text,
                         units_duration(stopping->max_ns).text);
    }
    if (summary_is_estimated(summary)) {
        fputs("  With this many pauses, percentiles and utilisation are within 1%.\n", out);
    }
}

static void add_pause(struct table *table, const struct summary *summary,
                      const struct pause *pause) {
    const struct thread *thread = trace_thread(summary->trace, pause->thread);
    g_autofree char *id = g_strdup_printf("%" PRIu64, thread->id);
    const struct trace_part *origin = trace_part_of_thread(summary->trace, pause->thread);
    TABLE_ADD(table, units_duration(pause->duration_ns).text, units_moment(pause->begin_ns).text,
              pause->name, thread->name ? thread->name : id,
              shortened_path(origin ? origin->path : "").text);
    g_autoptr(GString) parts = g_string_new(NULL);
    for (uint32_t index = 0; index < pause->part_count; index++) {
        g_string_append_printf(parts, "%s%s %s", index ? ", " : "", pause->parts[index].name,
                               units_duration(pause->parts[index].total_ns).text);
    }
    table_add_remark(table, parts->str);
    g_autofree char *survivors = describe_pause_survivors(summary, pause);
    if (survivors) {
        table_add_remark(table, survivors);
    }
}

static void print_longest(const struct summary *summary, FILE *out) {
    const GArray *longest = summary->pauses.all.longest;
    if (!longest) {
        return;
    }
    print_heading(out, "Longest pauses");
    struct table *table = table_new(summary->trace->parts ? "rrllL" : "rrll");
    TABLE_ADD(table, "length", "at", "phase", "thread", "file");
    for (uint32_t index = 0; index < longest->len && index < LONGEST_SHOWN; index++) {
        add_pause(table, summary, &g_array_index(longest, struct pause, index));
    }
    table_finish(table, out);
}

static void print_utilisation(const struct summary *summary, FILE *out) {
    const struct window *windows = summary->utilisation.windows;
    if (!summary->pauses.all.durations.count || !windows[0].known) {
        return;
    }
    print_heading(out, "Minimum mutator utilisation");
    struct table *table = table_new(summary->trace->parts ? "rrrL" : "rrr");
    TABLE_ADD(table, "window", "MMU", "worst at", "file");
    for (size_t index = 0; index < WINDOW_COUNT && windows[index].known; index++) {
        const char *file = summary_file_of_window(summary, index);
        TABLE_ADD(table, units_duration(windows[index].width_ns).text,
                  units_percent(window_utilisation(&windows[index])).text,
                  units_moment(windows[index].start_ns).text,
                  shortened_path(file ? file : "").text);
    }
    table_finish(table, out);
}

static void add_phase(struct table *table, const struct phase_node *node) {
    int indent = INDENT * (int)MIN(node->depth, (uint32_t)DEEPEST_INDENT);
    g_autofree char *name = g_strdup_printf("%*s%s%s", indent, "", node->name,
                                            node->style == PHASE_CONCURRENT ? " (concurrent)" : "");
    const struct phase_times *times = &node->times;
    if (times->count) {
        TABLE_ADD(table, name, units_count(times->count).text, units_duration(times->total_ns).text,
                  units_duration(times->self_ns).text, units_duration(times->max_ns).text);
    } else {
        TABLE_ADD(table, name, "-", "-", "-", "-");
    }
}

static void print_phases(const struct summary *summary, FILE *out) {
    const GPtrArray *tree = summary->phases.tree;
    if (!tree->len) {
        return;
    }
    print_heading(out, "Phases");
    struct table *table = table_new("lrrrr");
    TABLE_ADD(table, "phase", "count", "total", "self", "max");
    /* A large tree loses its deepest levels first, so that no outermost phase hides behind them. */
    uint32_t at_depth[PHASE_DEPTH_LIMIT] = {0};
    for (uint32_t index = 0; index < tree->len; index++) {
        at_depth[((const struct phase_node *)tree->pdata[index])->depth]++;
    }
    uint32_t room = 2 * ROWS_SHOWN;
    for (size_t depth = 0; depth < PHASE_DEPTH_LIMIT; depth++) {
        at_depth[depth] = MIN(at_depth[depth], room);
        room -= at_depth[depth];
    }
    uint32_t hidden = 0;
    for (uint32_t index = 0; index < tree->len; index++) {
        const struct phase_node *node = tree->pdata[index];
        if (at_depth[node->depth]) {
            at_depth[node->depth]--;
            add_phase(table, node);
        } else {
            hidden++;
        }
    }
    table_finish(table, out);
    print_rest(out, hidden);
    if (summary->left_out.unfinished) {
        layout_paragraph(out, 2, 2,
                         "Concurrent phases still under way at the end, and left out: %" PRIu64,
                         summary->left_out.unfinished);
    }
}

static void print_collections(const struct collections *collections, FILE *out) {
    if (!collections->count) {
        return;
    }
    fprintf(out, "\nCollections: %s\n", units_count(collections->count).text);
    struct table *table = table_new("lrrr");
    TABLE_ADD(table, "reason", "generation", "count", "share");
    for (uint32_t index = 0; index < rows_shown(collections->groups); index++) {
        const struct collection_group *group = collections->groups->pdata[index];
        TABLE_ADD(table, group->reason ? group->reason : "-", units_count(group->generation).text,
                  units_count(group->count).text, share_of(group->count, collections->count).text);
    }
    table_finish(table, out);
    print_rest(out, collections->groups->len - rows_shown(collections->groups));
}

static void add_size(GString *lines, const char *name, uint64_t max, uint64_t last) {
    if (max != FIGURE_UNKNOWN) {
        g_string_append_printf(lines, "  %-9s %9s at most", name, units_bytes(max).text);
        if (last != FIGURE_UNKNOWN) {
            g_string_append_printf(lines, ", %s after the last collection", units_bytes(last).text);
        }
        g_string_append_c(lines, '\n');
    }
}

static void add_flow(GString *lines, const char *name, uint64_t bytes, uint64_t rate) {
    if (bytes != FIGURE_UNKNOWN) {
        g_string_append_printf(lines, "  %-9s %9s in all", name, units_bytes(bytes).text);
        if (rate != FIGURE_UNKNOWN) {
            g_string_append_printf(lines, ", at %s/s", units_bytes(rate).text);
        }
        g_string_append_c(lines, '\n');
    }
}

static void print_heap(const struct summary *summary, FILE *out) {
    const struct collections *collections = &summary->collections;
    g_autoptr(GString) lines = g_string_new(NULL);
    add_size(lines, "size", collections->max_heap_bytes, collections->last_heap_bytes);
    add_size(lines, "live", collections->max_live_bytes, collections->last_live_bytes);
    add_flow(lines, "allocated", collections->allocated_bytes, flow_rate(&collections->allocation));
    add_flow(lines, "promoted", collections->promoted_bytes, flow_rate(&collections->promotion));
    add_flow(lines, "copied", collections->copied_bytes, FIGURE_UNKNOWN);
    if (lines->len) {
        print_heading(out, "Heap, up to the last collection");
        fputs(lines->str, out);
        if (summary->trace->parts) {
            fputs("  A size is the largest of any one trace, and a rate is for one on average.\n",
                  out);
        }
    }
}

static struct quantity bucket_limit(const struct trace *trace, uint64_t size) {
    if (!trace->sized_part) {
        return units_bytes(size);
    }
    return size == UINT64_MAX ? (struct quantity){""} : units_count(size);
}

static void print_size_buckets(const struct summary *summary, FILE *out) {
    const GArray *buckets = summary->trace->size_buckets;
    if (!summary->sized_allocations) {
        return;
    }
    const char *part = summary->trace->sized_part;
    fprintf(out, "\n%s by size%s: %s\n", part ? part : "Allocations", part ? " in words" : "",
            units_count(summary->sized_allocations).text);
    struct table *table = table_new("rrrrl");
    TABLE_ADD(table, "from", "to", "count", "share", "");
    for (uint32_t index = 0; index < buckets->len; index++) {
        const struct bin *bucket = &g_array_index(buckets, struct bin, index);
        g_autofree char *bar = bar_of(bucket->count, summary->sized_allocations);
        TABLE_ADD(table, bucket_limit(summary->trace, bucket->smallest).text,
                  bucket_limit(summary->trace, bucket->largest).text,
                  units_count(bucket->count).text,
                  share_of(bucket->count, summary->sized_allocations).text, bar);
    }
    table_finish(table, out);
}

static struct quantity gauge_value(long double value, enum field_type unit) {
    bool countable = value >= 0 && value < (long double)FIGURE_UNKNOWN - 1;
    if (countable && unit == FIELD_BYTES) {
        return units_bytes((uint64_t)roundl(value));
    }
    if (countable && unit == FIELD_NANOSECONDS) {
        return units_duration((uint64_t)roundl(value));
    }
    struct quantity result;
    if (fabsl(value) >= 1000 && fabsl(value) < 1e9) {
        g_snprintf(result.text, sizeof result.text, "%s%s", value < 0 ? "-" : "",
                   units_count((uint64_t)roundl(fabsl(value))).text);
    } else {
        g_snprintf(result.text, sizeof result.text, "%.4Lg", value);
    }
    return result;
}

static void add_counter(struct table *table, const struct counter_row *row) {
    if (row->samples) {
        TABLE_ADD(table, row->name, units_count(row->samples).text,
                  gauge_value(row->min, row->unit).text,
                  gauge_value(row->sum / (long double)row->samples, row->unit).text,
                  gauge_value(row->max, row->unit).text, gauge_value(row->last, row->unit).text);
    } else {
        TABLE_ADD(table, row->name,
                  units_count((uint64_t)fminl(row->sum, FIGURE_UNKNOWN - 1)).text);
    }
}

static void print_counters(const struct summary *summary, bool sampled, FILE *out) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (uint32_t index = 0; index < summary->counters.rows->len; index++) {
        struct counter_row *row = summary->counters.rows->pdata[index];
        if (sampled ? row->samples > 0 : !row->samples && !row->has_count && row->sum > 0) {
            g_ptr_array_add(rows, row);
        }
    }
    if (!rows->len) {
        return;
    }
    print_heading(out, "%s", sampled ? "Gauges" : "Counters");
    struct table *table = table_new(sampled ? "lrrrrr" : "lr");
    if (sampled) {
        TABLE_ADD(table, "gauge", "samples", "min", "mean", "max",
                  summary->trace->parts ? "largest last" : "last");
    }
    for (uint32_t index = 0; index < rows_shown(rows); index++) {
        add_counter(table, rows->pdata[index]);
    }
    table_finish(table, out);
    print_rest(out, rows->len - rows_shown(rows));
}

static void print_other_counters(const struct summary *summary, FILE *out) {
    const GArray *counters = summary->trace->counters;
    bool any = summary->trace->profile.code_objects->len > 0;
    for (guint index = 0; index < counters->len; index++) {
        any |= g_array_index(counters, struct counter, index).count > 0;
    }
    if (any) {
        print_heading(
            out, "`tickmark counters` shows the totals, histograms, classes and code objects.");
    }
}

static void print_events(const struct events *events, FILE *out) {
    const GPtrArray *rows = events->by_name.rows;
    if (!rows->len) {
        return;
    }
    print_heading(out, "Events");
    struct table *table = table_new("lrr");
    for (uint32_t index = 0; index < rows_shown(rows); index++) {
        const struct event_row *row = rows->pdata[index];
        TABLE_ADD(table, row->name, units_count(row->count).text,
                  share_of(row->count, events->count).text);
    }
    table_finish(table, out);
    print_rest(out, rows->len - rows_shown(rows));
}

static void print_flight(const struct trace *trace, FILE *out) {
    if (trace->flight && trace->overwritten && trace->parts) {
        fputs("  Flight mode overwrote the oldest records, as the notes say.\n", out);
    } else if (trace->flight && trace->overwritten) {
        layout_paragraph(out, INDENT, INDENT,
                         "Flight mode overwrote the oldest records. Pauses and collections count "
                         "from %s, and other phases from %s.",
                         units_moment(trace->pauses_from_ns).text,
                         units_moment(trace->phases_from_ns).text);
    } else if (trace->flight) {
        fputs("  Flight mode overwrote nothing.\n", out);
    }
}

static void print_recording(const struct summary *summary, FILE *out) {
    const struct trace *trace = summary->trace;
    const struct recording *recording = &summary->recording;
    print_heading(out, "Recording");
    fprintf(out, "  Lost events: %s.\n",
            trace->lost_events == FIGURE_UNKNOWN ? "an unknown number"
                                                 : units_count(trace->lost_events).text);
    print_flight(trace, out);
    if (recording->paused_ns) {
        fprintf(out, "  Paused for %s, which no figure covers.\n",
                units_duration(recording->paused_ns).text);
    }
    const GPtrArray *kinds_off = summary->events.kinds_off;
    if (kinds_off->len) {
        g_autoptr(GString) kinds = g_string_new(NULL);
        for (uint32_t index = 0; index < kinds_off->len; index++) {
            g_string_append_printf(kinds, "%s%s", index ? ", " : "",
                                   (const char *)kinds_off->pdata[index]);
        }
        layout_paragraph(out, INDENT, INDENT, "Kinds off for some or all of the run: %s.",
                         kinds->str);
    }
    g_autoptr(GString) own = g_string_new("none recorded");
    if (recording->stall_count) {
        g_string_printf(own, "%s (%s at most)", units_duration(recording->stall_ns).text,
                        units_duration(recording->max_stall_ns).text);
    }
    g_string_append(own, " on the program's threads");
    if (trace->writer_ns) {
        g_string_append_printf(own, ", %s on its own", units_duration(trace->writer_ns).text);
    }
    layout_paragraph(out, INDENT, INDENT, "Recorder's time: %s.", own->str);
}

void report_print_text(const struct summary *summary, FILE *out) {
    print_top(summary, out);
    print_findings(&summary->findings, out);
    print_parts(summary->trace, out);
    print_pauses(summary, out);
    print_longest(summary, out);
    print_utilisation(summary, out);
    print_phases(summary, out);
    print_collections(&summary->collections, out);
    print_heap(summary, out);
    print_heap_profile(summary, out);
    print_size_buckets(summary, out);
    print_counters(summary, true, out);
    print_counters(summary, false, out);
    print_other_counters(summary, out);
    print_events(&summary->events, out);
    print_recording(summary, out);
}
