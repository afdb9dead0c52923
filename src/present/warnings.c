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
    if (!trace->complete && !warnings->len) {
        g_ptr_array_add(warnings, g_strdup("The trace is incomplete."));
    }
    add_counted(warnings, trace->lost_events, "event", "lost: the recorder had to drop records.");
    return warnings;
}

GPtrArray *warnings_of_summary(const struct summary *summary) {
    GPtrArray *warnings = warnings_of_trace(summary->trace);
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
    return warnings;
}

void warnings_print(const GPtrArray *warnings, FILE *out) {
    for (uint32_t index = 0; index < warnings->len; index++) {
        g_autofree char *shown = escape_string(warnings->pdata[index], ESCAPE_BARE);
        fprintf(out, "tickmark: warning: %s\n", shown);
    }
}
