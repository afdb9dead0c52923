#include "present/report/sections.h"

#include "present/report/rows.h"
#include "present/text.h"

#include <inttypes.h>

enum { LONGEST_SHOWN = 5, SURVIVING_SITES_SHOWN = 3, DEEPEST_INDENT = 12 };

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

/* A new sentence on what survived the pause, or NULL. */
static char *describe_survivors(const struct summary *summary, const struct pause *pause) {
    g_autoptr(owned_breakdown) sites = summary_pause_sites(summary, pause, SURVIVING_SITES_SHOWN);
    if (!sites) {
        return NULL;
    }
    const uint64_t total = magnitude(sites->total.first);
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "%s survived", units_bytes(total).text);
    for (guint index = 0; index < MIN(sites->branches->len, (guint)SURVIVING_SITES_SHOWN);
         index++) {
        const struct branch *branch = breakdown_branch(sites, index);
        if (index && magnitude(branch->total.first) < total / 100) {
            break;
        }
        g_autofree char *name = shortened_name(branch->name);
        g_string_append_printf(sentence, "%s %s from %s", index ? "," : ":",
                               share_of(magnitude(branch->total.first), total).text, name);
        if (branch->name->detail && branch->name->detail != branch->name->stem) {
            g_string_append_printf(sentence, " (%s)", branch->name->detail);
        }
    }
    return g_string_free(sentence, false);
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
    g_autofree char *survivors = describe_survivors(summary, pause);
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

void print_pause_sections(const struct summary *summary, FILE *out) {
    print_pauses(summary, out);
    print_longest(summary, out);
    print_utilisation(summary, out);
    print_phases(summary, out);
}
