#include "present/warnings.h"

#include "present/escape.h"
#include "present/units.h"

/* Adds "3 things" and then `rest`, unless the count is 0. */
static void add_counted(GPtrArray *warnings, uint64_t count, const char *noun, const char *rest) {
    if (count) {
        g_ptr_array_add(warnings, g_strdup_printf("%s %s%s %s", units_count(count).text, noun,
                                                  plural(count), rest));
    }
}

GPtrArray *warnings_of_trace(const struct trace *trace) {
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t index = 0; index < trace->warnings->len; index++) {
        g_ptr_array_add(warnings, g_strdup(trace->warnings->pdata[index]));
    }
    /* Those of a combined trace are all there already, each with the name of its file. */
    if (trace->parts) {
        return warnings;
    }
    if (!trace->complete && !warnings->len) {
        g_ptr_array_add(warnings, g_strdup("The trace is incomplete."));
    }
    if (trace->profile.estimated) {
        g_ptr_array_add(warnings,
                        g_strdup("The figures of allocations and live memory are estimated "
                                 "from a sample. The peak tends to be too high."));
    }
    if (trace->lost_events != FIGURE_UNKNOWN) {
        add_counted(warnings, trace->lost_events, "event",
                    "lost: the recorder had to drop records.");
    }
    for (guint index = 0; index < trace->misuses->len; index++) {
        const struct misuse_count *misuse =
            &g_array_index(trace->misuses, struct misuse_count, index);
        g_ptr_array_add(warnings,
                        g_strdup_printf("Misuse, %s time%s: %s.", units_count(misuse->count).text,
                                        plural(misuse->count), misuse->description));
    }
    return warnings;
}

static void add_pausing(GPtrArray *warnings, const struct summary *summary, const char *figures) {
    if (summary->recording.paused_ns) {
        g_ptr_array_add(
            warnings, g_strdup_printf("Recording was paused for %s, which %s leave out.",
                                      units_duration(summary->recording.paused_ns).text, figures));
    }
}

static void add_heap_warnings(GPtrArray *warnings, const struct summary *summary) {
    const struct heap *heap = &summary->heap;
    const bool has_sites = heap->snapshots->len || heap->survived_bytes != FIGURE_UNKNOWN ||
                           heap->allocated.bytes != FIGURE_UNKNOWN;
    if (has_sites || heap->calls != FIGURE_UNKNOWN) {
        add_pausing(warnings, summary, "calls and figures by site");
    }
    if (has_sites && (summary->trace->overwritten || summary->recording.gaps)) {
        g_ptr_array_add(
            warnings,
            g_strdup_printf("Some records were %s, so snapshots and survivors may be missing%s.",
                            summary->trace->overwritten ? "overwritten" : "lost",
                            heap_snapshot_at(heap, MOMENT_PEAK) ? ", and the peak may be too low"
                                                                : ""));
    }
}

GPtrArray *warnings_of_heap(const struct summary *summary) {
    GPtrArray *warnings = warnings_of_trace(summary->trace);
    if (summary->trace->parts) {
        return warnings;
    }
    add_heap_warnings(warnings, summary);
    return warnings;
}

GPtrArray *warnings_of_counters(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    GPtrArray *warnings = warnings_of_trace(trace);
    if (trace->parts) {
        return warnings;
    }
    add_pausing(warnings, summary, "the counters");
    if (g_ptr_array_find_with_equal_func(summary->events.kinds_off, "counter", g_str_equal, NULL)) {
        g_ptr_array_add(warnings, g_strdup("The kind counter was off for some or all of the run, "
                                           "and nothing was counted then."));
    }
    if (summary->series.point_limit && (trace->overwritten || summary->recording.gaps)) {
        g_ptr_array_add(warnings, g_strdup("Some samples are missing, so the totals of classes and "
                                           "sizes over time may be too low."));
    }
    return warnings;
}

GPtrArray *warnings_of_summary(const struct summary *summary) {
    GPtrArray *warnings = warnings_of_trace(summary->trace);
    if (summary->trace->parts) {
        return warnings;
    }
    g_autofree char *too_deep =
        g_strdup_printf("left out for nesting more than %d deep, or for being concurrent with "
                        "more than %d of the same name.",
                        PHASE_DEPTH_LIMIT, CONCURRENT_LIMIT);
    add_counted(warnings, summary->recording.gaps, "gap",
                "in the records: counts and the collector's share may be too low, and "
                "utilisation too high.");
    add_counted(warnings, summary->left_out.unbalanced, "unbalanced phase",
                "left out: begun and never ended, or ended and never begun.");
    add_counted(warnings, summary->left_out.cut, "phase",
                "left out for beginning or ending where the trace has no records.");
    add_counted(warnings, summary->left_out.too_deep, "phase", too_deep);
    add_counted(warnings, summary->phases.outside_tree, "phase",
                "counted by name only, because the phase tree is full.");
    add_counted(warnings, summary->collections.ungrouped, "collection",
                "not listed by reason, because there are too many different reasons.");
    add_heap_warnings(warnings, summary);
    return warnings;
}

static void print_lines(const char *kind, const GPtrArray *lines, FILE *out) {
    for (uint32_t index = 0; index < lines->len; index++) {
        g_autofree char *shown = escape_string(lines->pdata[index], ESCAPE_BARE);
        fprintf(out, "tickmark: %s: %s\n", kind, shown);
    }
}

void warnings_print(const GPtrArray *warnings, FILE *out) { print_lines("warning", warnings, out); }

void notes_print(const struct trace *trace, FILE *out) { print_lines("note", trace->notes, out); }
