#include "present/live/sections.h"

#include "present/text.h"
#include "present/warnings.h"

#include <inttypes.h>
#include <math.h>

static void print_state(const struct vitals *vitals, bool ended, FILE *out) {
    const struct trace *trace = vitals->trace;
    g_autoptr(GString) line = g_string_new(trace->program ? trace->program : "Trace");
    if (trace->pid) {
        g_string_append_printf(line, " (pid %" PRIu64 ")", trace->pid);
    }
    g_string_append(line, ended ? ": ended" : ": running");
    if (vitals->now_ns) {
        g_string_append_printf(line, " %s %s", ended ? "after" : "for",
                               units_duration(vitals->now_ns).text);
    }
    if (vitals->open_pauses && vitals->now_ns > vitals->open_since_ns) {
        g_string_append_printf(line, ", in a pause for %s",
                               units_duration(vitals->now_ns - vitals->open_since_ns).text);
    }
    g_string_append(line, vitals->recording.paused && !ended ? ", not recording" : "");
    layout_paragraph(out, 0, INDENT, "%s", line->str);
}

static void print_warnings(const struct vitals *vitals, FILE *out) {
    const struct trace *trace = vitals->trace;
    g_autoptr(GPtrArray) warnings = warnings_of_trace(trace);
    for (guint index = 0; index < warnings->len; index++) {
        layout_paragraph(out, 0, INDENT, "Warning: %s", (const char *)warnings->pdata[index]);
    }
    if (vitals->recording.gaps) {
        layout_paragraph(out, 0, INDENT,
                         "Warning: Records are missing, so counts and shares may be too low.");
    }
    if (vitals->pauses_left_out) {
        layout_paragraph(
            out, 0, INDENT, "Warning: %s pause%s left out: begun, and never seen to end.",
            units_count(vitals->pauses_left_out).text, plural(vitals->pauses_left_out));
    }
    if (trace->pauses_from_ns) {
        layout_paragraph(out, 0, INDENT, "Note: Pauses and collections before %s were overwritten.",
                         units_moment(trace->pauses_from_ns).text);
    }
    for (guint index = 0; index < trace->notes->len; index++) {
        layout_paragraph(out, 0, INDENT, "Note: %s", (const char *)trace->notes->pdata[index]);
    }
}

static void add_figure(GString *line, const char *before, struct quantity figure,
                       const char *after) {
    g_string_append_printf(line, "%s%s%s%s", line->len ? ", " : "", before, figure.text, after);
}

static void add_bytes(GString *line, const char *before, uint64_t bytes, const char *after) {
    if (bytes != FIGURE_UNKNOWN) {
        add_figure(line, before, units_bytes(bytes), after);
    }
}

static void end_line(GString *line, const char *name, FILE *out) {
    if (line->len) {
        fprintf(out, "%-11s%s\n", name, line->str);
    }
    g_string_truncate(line, 0);
}

static uint64_t whole_rate(struct growth growth) {
    return growth.rate < 0 || growth.rate >= 0x1p63 ? FIGURE_UNKNOWN
                                                    : (uint64_t)llround(growth.rate);
}

static void print_headline(const struct vitals *vitals, FILE *out) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (vitals->recent_share >= 0) {
        add_figure(line, "", units_percent(vitals->recent_share), " of the last ");
        g_string_append(line, units_duration(vitals->recent_ns).text);
    }
    if (vitals->share >= 0) {
        add_figure(line, "", units_percent(vitals->share), " of the run");
    }
    const struct collections *collections = &vitals->collections;
    if (collections->count) {
        add_figure(line, "", units_count(collections->count), " collection");
        g_string_append(line, plural(collections->count));
    }
    end_line(line, "Collector", out);

    const struct distribution *pauses = &vitals->pauses.all.durations;
    if (pauses->count) {
        add_figure(line, "", units_count(pauses->count), " in all");
        add_figure(line, "median ", units_duration(distribution_percentile(pauses, 500)), "");
        add_figure(line, "p99 ", units_duration(distribution_percentile(pauses, 990)), "");
        add_figure(line, "longest ", units_duration(pauses->max), "");
    }
    end_line(line, "Pauses", out);

    const bool by_sites =
        vitals->trace->profile.follows_blocks || collections->last_live_bytes == FIGURE_UNKNOWN;
    add_bytes(line, "size ", collections->last_heap_bytes, "");
    add_bytes(line, "live ", by_sites ? vitals->live.bytes : collections->last_live_bytes, "");
    add_bytes(line, "allocated ", vitals->allocated.total, "");
    add_bytes(line, "", whole_rate(vitals->allocated), "/s");
    end_line(line, "Heap", out);
}

static void print_recent_pauses(const struct vitals *vitals, FILE *out) {
    const uint64_t count = MIN(vitals->recent_count, (uint64_t)VITAL_ROWS);
    if (!count) {
        return;
    }
    uint64_t longest_ns = 0;
    for (uint64_t index = 0; index < count; index++) {
        longest_ns = MAX(longest_ns, vitals->recent[index].duration_ns);
    }
    print_heading(out, "Recent pauses, newest first");
    struct table *table = table_new("rlrlL");
    for (uint64_t age = 1; age <= count; age++) {
        const struct recent_pause *pause =
            &vitals->recent[(vitals->recent_count - age) % VITAL_ROWS];
        const struct thread *thread = trace_thread(vitals->trace, pause->thread);
        g_autofree char *where = thread->name ? g_strconcat("on ", thread->name, NULL)
                                              : g_strdup_printf("on %" PRIu64, thread->id);
        g_autofree char *when = g_strconcat("at ", units_moment(pause->begin_ns).text, NULL);
        g_autofree char *bar = bar_of(pause->duration_ns, longest_ns);
        TABLE_ADD(table, units_duration(pause->duration_ns).text, pause->name, when, where, bar);
    }
    table_finish(table, out);
}

static void print_sites(const struct breakdown *sites, const char *heading, FILE *out) {
    if (!sites || !sites->branches->len) {
        return;
    }
    print_heading(out, "%s", heading);
    struct table *table = table_new("rrll");
    for (guint index = 0; index < sites->branches->len; index++) {
        const struct branch *branch = breakdown_branch(sites, index);
        const uint64_t bytes = magnitude(branch->total.first);
        g_autofree char *name = branch->name ? shortened_name(branch->name) : g_strdup("(others)");
        const char *detail = branch->name ? branch->name->detail : NULL;
        TABLE_ADD(table, units_bytes(bytes).text,
                  share_of(bytes, magnitude(sites->total.first)).text, name,
                  detail && !g_str_equal(detail, name) ? detail : "");
    }
    table_finish(table, out);
}

static void print_counters(const GPtrArray *rows, bool ended, FILE *out) {
    if (!rows->len) {
        return;
    }
    print_heading(out, "Counters: %s, and total", ended ? "mean rate" : "rate");
    struct table *table = table_new("rrl");
    for (guint index = 0; index < MIN(rows->len, (guint)VITAL_ROWS); index++) {
        const struct vital_counter *counter = rows->pdata[index];
        const double rate = counter->growth.rate;
        const uint64_t whole = whole_rate(counter->growth);
        g_autofree char *shown =
            rate > 0 && rate < 10
                ? g_strdup_printf("%.2g/s", rate)
                : g_strconcat(units_count(whole).text, whole == FIGURE_UNKNOWN ? "" : "/s", NULL);
        TABLE_ADD(table, shown, units_count(counter->growth.total).text, counter->name);
    }
    table_finish(table, out);
}

static struct quantity gauge_value(const struct vital_gauge *gauge) {
    struct quantity real;
    switch (gauge->unit) {
    case FIELD_BYTES:
        return units_bytes(gauge->last.number);
    case FIELD_NANOSECONDS:
        return units_duration(gauge->last.number);
    case FIELD_SIGNED:
        return units_signed(
            units_count(gauge->last.signed_number < 0 ? -gauge->last.number : gauge->last.number),
            MIN(gauge->last.signed_number, 0));
    case FIELD_REAL:
        g_snprintf(real.text, sizeof real.text, "%g", gauge->last.real);
        return real;
    default:
        return units_count(gauge->last.number);
    }
}

static void print_gauges(const GPtrArray *rows, FILE *out) {
    if (!rows->len) {
        return;
    }
    print_heading(out, "Gauges: latest value");
    struct table *table = table_new("rl");
    for (guint index = 0; index < MIN(rows->len, (guint)VITAL_ROWS); index++) {
        const struct vital_gauge *gauge = rows->pdata[index];
        TABLE_ADD(table, gauge_value(gauge).text, gauge->name);
    }
    table_finish(table, out);
}

void sections_print(const struct vitals *vitals, bool ended, FILE *out) {
    print_state(vitals, ended, out);
    print_warnings(vitals, out);
    print_headline(vitals, out);
    print_recent_pauses(vitals, out);
    g_autofree char *live =
        vitals->snapshot_ns == FIGURE_UNKNOWN
            ? g_strdup("Live")
            : g_strconcat("Live in the snapshot at ", units_moment(vitals->snapshot_ns).text, NULL);
    print_sites(vitals->live_sites, live, out);
    print_counters(vitals->counters.rows, ended, out);
    print_sites(vitals->allocating_sites, "Allocated since the start", out);
    print_gauges(vitals->gauges.rows, out);
}
