/* The report for a terminal: what was recorded and how, around the sections of figures. */
#include "present/report/report.h"

#include "present/findings/findings.h"
#include "present/report/rows.h"
#include "present/report/sections.h"
#include "present/text.h"
#include "present/warnings.h"

#include <math.h>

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
    print_pause_sections(summary, out);
    print_heap_sections(summary, out);
    print_counter_sections(summary, out);
    print_recording(summary, out);
}
