#include "present/metrics/metrics.h"

#include "base/error.h"

#include <inttypes.h>

enum metric {
    WHOLE,
    RUNNING,
    ESTIMATED,
    WARNINGS,
    DURATION,
    LOST,
    PAUSES,
    LONGEST_PAUSE,
    COLLECTIONS,
    HEAP,
    LARGEST_HEAP,
    LIVE,
    LARGEST_LIVE,
    ALLOCATED,
    ALLOCATIONS,
    PROMOTED,
    COPIED,
    PROFILE_LIVE,
    PROFILE_PEAK,
    EVENTS,
    COUNTED,
    COUNTED_VALUES,
    SAMPLED,
};

/* node_exporter refuses files that differ in a family's help, so changing one breaks an upgrade. */
static const struct family families[] = {
    [WHOLE] = {"tickmark_trace_whole", METRIC_GAUGE,
               "1 if the figures cover the whole run, and 0 if some of it is missing."},
    [RUNNING] = {"tickmark_trace_running", METRIC_GAUGE,
                 "1 while these metrics follow a running program."},
    [ESTIMATED] = {"tickmark_trace_estimated", METRIC_GAUGE,
                   "1 if allocations and live memory are scaled up from a sample."},
    [WARNINGS] = {"tickmark_trace_warnings", METRIC_GAUGE,
                  "Warnings about the trace, which tickmark report prints."},
    [DURATION] = {"tickmark_trace_duration_seconds", METRIC_GAUGE, "The length of the trace."},
    [LOST] = {"tickmark_lost_events", METRIC_COUNTER, "Events that the recorder dropped."},
    [PAUSES] = {"tickmark_pause_seconds", METRIC_HISTOGRAM, "The lengths of pauses."},
    [LONGEST_PAUSE] = {"tickmark_pause_max_seconds", METRIC_GAUGE, "The longest pause."},
    [COLLECTIONS] = {"tickmark_collections", METRIC_COUNTER, "Collections."},
    [HEAP] = {"tickmark_heap_size_bytes", METRIC_GAUGE, "The heap after the last collection."},
    [LARGEST_HEAP] = {"tickmark_heap_size_max_bytes", METRIC_GAUGE,
                      "The largest heap after any collection."},
    [LIVE] = {"tickmark_heap_live_bytes", METRIC_GAUGE, "Live after the last collection."},
    [LARGEST_LIVE] = {"tickmark_heap_live_max_bytes", METRIC_GAUGE,
                      "The most that was live after any collection."},
    [ALLOCATED] = {"tickmark_allocated_bytes", METRIC_COUNTER, "Memory allocated."},
    [ALLOCATIONS] = {"tickmark_allocations", METRIC_COUNTER, "Blocks allocated."},
    [PROMOTED] = {"tickmark_promoted_bytes", METRIC_COUNTER, "Memory promoted by collections."},
    [COPIED] = {"tickmark_copied_bytes", METRIC_COUNTER, "Memory copied by collections."},
    [PROFILE_LIVE] = {"tickmark_profile_live_bytes", METRIC_GAUGE,
                      "Live at the end of the heap profile."},
    [PROFILE_PEAK] = {"tickmark_profile_peak_bytes", METRIC_GAUGE,
                      "Live at the peak of the heap profile."},
    [EVENTS] = {"tickmark_events", METRIC_COUNTER, "Records of each declared event."},
    [COUNTED] = {"tickmark_counted", METRIC_COUNTER, "The sum of each of the program's counters."},
    [COUNTED_VALUES] = {"tickmark_counted_values", METRIC_COUNTER,
                        "How many values are in that sum, for a total, histogram or class."},
    [SAMPLED] = {"tickmark_sampled_value", METRIC_GAUGE,
                 "The last value of each of the program's gauges."},
};

static const char *const own_labels[] = {"le",    "quantile", "reason", "generation",
                                         "event", "counter",  "gauge",  NULL};

bool metrics_take_labels(struct exposition *exposition, const GPtrArray *labels, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint index = 0; index < labels->len; index++) {
        const char *label = labels->pdata[index];
        const size_t length = strspn(label, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        if (!g_ascii_isalpha(label[0]) || label[length] != '=') {
            return fail(error,
                        "--label needs NAME=VALUE, where NAME is a letter and then letters, "
                        "digits or _, not '%s'",
                        label);
        }
        char *name = g_strndup(label, length);
        const char *value = label + length + 1;
        const char *problem = !g_hash_table_add(names, name)      ? "is given twice"
                              : g_strv_contains(own_labels, name) ? "is reserved for the metrics"
                              : !*value                           ? "needs a value"
                              : !g_utf8_validate(value, -1, NULL) ? "needs a value in UTF-8"
                                                                  : NULL;
        if (problem) {
            return fail(error, "the label '%s' %s", name, problem);
        }
        labels_append(exposition_labels(exposition), name, value);
    }
    return true;
}

static double seconds_of(uint64_t nanoseconds) { return (double)nanoseconds / 1e9; }

static void add(struct exposition *exposition, enum metric metric, long double value) {
    exposition_add(exposition, &families[metric], "", "", value);
}

static void add_figure(struct exposition *exposition, enum metric metric, uint64_t figure) {
    if (figure != FIGURE_UNKNOWN) {
        add(exposition, metric, (long double)figure);
    }
}

static void add_named(struct exposition *exposition, enum metric metric, const char *label,
                      const char *name, long double value) {
    g_autoptr(GString) labels = g_string_new(NULL);
    labels_append(labels, label, name);
    exposition_add(exposition, &families[metric], "", labels->str, value);
}

/* A kind that was off all the time has no samples, and so no wrong ones. */
static bool was_partly_off(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    bool partly = summary->collections.type && summary->collections.type->switched_off;
    for (guint index = 0; index < trace->types->len; index++) {
        const struct record_type *type = trace->types->pdata[index];
        const bool pauses = type->phase == PHASE_PAUSE && summary->pauses.all.durations.count;
        partly |= type->switched_off && (type->event_count || pauses);
    }
    for (guint index = 0; index < trace->counters->len; index++) {
        const struct counter *counter = &g_array_index(trace->counters, struct counter, index);
        partly |= counter->type->switched_off && counter_was_counting(counter);
    }
    return partly;
}

static bool is_whole(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    const struct recording *recording = &summary->recording;
    const unsigned totals = SCOPE_COLLECTIONS | SCOPE_MEMORY | SCOPE_COUNTERS | SCOPE_EVENTS |
                            (summary_times_pauses(summary) ? SCOPE_PAUSES : SCOPE_NONE);
    const bool warned = trace->warnings->len && trace->doubted & totals;
    return trace->complete && !trace->lost_events && !trace->overwritten && !trace->uneven &&
           !recording->gaps && !recording->paused_ns && !warned && !was_partly_off(summary);
}

static void add_pauses(struct exposition *exposition, const struct distribution *durations) {
    const struct family *family = &families[PAUSES];
    uint64_t counts[FIXED_BUCKET_COUNT];
    distribution_count_buckets(durations, counts);
    uint64_t so_far = 0;
    for (size_t bucket = 0; bucket < FIXED_BUCKET_COUNT; bucket++) {
        char label[32] = "le=\"+Inf\"";
        if (bucket + 1 < FIXED_BUCKET_COUNT) {
            const uint64_t bound = fixed_bucket_bounds[bucket];
            g_snprintf(label, sizeof label, "le=\"%g%s\"", seconds_of(bound),
                       bound % 1000000000 ? "" : ".0");
        }
        so_far += counts[bucket];
        exposition_add(exposition, family, "_bucket", label, (long double)so_far);
    }
    exposition_add(exposition, family, "_count", "", (long double)durations->count);
    exposition_add(exposition, family, "_sum", "", seconds_of(durations->total));
    if (durations->count) {
        add(exposition, LONGEST_PAUSE, seconds_of(durations->max));
    }
}

static void add_collections(struct exposition *exposition, const struct collections *collections) {
    for (guint index = 0; index < collections->groups->len; index++) {
        const struct collection_group *group = collections->groups->pdata[index];
        g_autoptr(GString) labels = g_string_new(NULL);
        if (group->reason && *group->reason) {
            labels_append(labels, "reason", group->reason);
        }
        if (group->generation != FIGURE_UNKNOWN) {
            g_autofree char *generation = g_strdup_printf("%" PRIu64, group->generation);
            labels_append(labels, "generation", generation);
        }
        exposition_add(exposition, &families[COLLECTIONS], "", labels->str,
                       (long double)group->count);
    }
    if (collections->ungrouped) {
        add_figure(exposition, COLLECTIONS, collections->ungrouped);
    }
    add_figure(exposition, HEAP, collections->last_heap_bytes);
    add_figure(exposition, LARGEST_HEAP, collections->max_heap_bytes);
    add_figure(exposition, LIVE, collections->last_live_bytes);
    add_figure(exposition, LARGEST_LIVE, collections->max_live_bytes);
    add_figure(exposition, PROMOTED, collections->promoted_bytes);
    add_figure(exposition, COPIED, collections->copied_bytes);
}

static void add_profile(struct exposition *exposition, const struct summary *summary) {
    add_figure(exposition, ALLOCATED, summary->allocated.bytes);
    add_figure(exposition, ALLOCATIONS, summary->allocated.blocks);
    struct snapshot moment;
    if (heap_moment(&summary->heap, MOMENT_END, &moment)) {
        add_figure(exposition, PROFILE_LIVE, moment.live.bytes);
    }
    if (heap_moment(&summary->heap, MOMENT_PEAK, &moment)) {
        add_figure(exposition, PROFILE_PEAK, moment.live.bytes);
    }
}

static void add_counters(struct exposition *exposition, enum metric metric, const GArray *all) {
    for (guint index = 0; index < all->len; index++) {
        const struct counter *counter = &g_array_index(all, struct counter, index);
        const uint64_t figure = metric == COUNTED                ? counter->total
                                : counter->form == COUNTER_PLAIN ? FIGURE_UNKNOWN
                                                                 : counter->count;
        if (counter_was_counting(counter) && figure != FIGURE_UNKNOWN) {
            add_named(exposition, metric, "counter", counter->type->name, (long double)figure);
        }
    }
}

static void add_declared(struct exposition *exposition, const struct summary *summary) {
    const struct trace *trace = summary->trace;
    for (guint index = 0; index < trace->types->len; index++) {
        const struct record_type *type = trace->types->pdata[index];
        if (type->event_count) {
            add_named(exposition, EVENTS, "event", type->name, (long double)type->event_count);
        }
    }
    add_counters(exposition, COUNTED, trace->counters);
    add_counters(exposition, COUNTED_VALUES, trace->counters);
    for (guint index = 0; index < summary->counters.rows->len; index++) {
        const struct counter_row *row = summary->counters.rows->pdata[index];
        if (row->samples) {
            add_named(exposition, SAMPLED, "gauge", row->name, counters_last_sample(row));
        }
    }
}

void metrics_add(struct exposition *exposition, const struct summary *summary,
                 unsigned warning_count, bool running) {
    add_figure(exposition, WHOLE, is_whole(summary));
    add_figure(exposition, RUNNING, running);
    add_figure(exposition, ESTIMATED, summary->trace->profile.estimated);
    add_figure(exposition, WARNINGS, warning_count);
    if (summary->duration_ns) {
        add(exposition, DURATION, seconds_of(summary->duration_ns));
    }
    add_figure(exposition, LOST, summary->trace->lost_events);
    if (summary_times_pauses(summary)) {
        add_pauses(exposition, &summary->pauses.all.durations);
    }
    add_collections(exposition, &summary->collections);
    add_profile(exposition, summary);
    add_declared(exposition, summary);
}
