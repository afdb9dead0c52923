/* The report as one JSON object. Its keys are promised to other programs, and are listed in
   docs/report.md. A figure that the trace cannot give has no key. */
#include "present/report/report.h"

#include "present/findings/findings.h"
#include "present/report/heap_json.h"
#include "present/warnings.h"

#include <inttypes.h>

static json_object *new_parts(const struct trace *trace) {
    json_object *list = json_object_new_array();
    for (uint32_t index = 0; trace->parts && index < trace->parts->len; index++) {
        const struct trace_part *part = trace_part(trace, index);
        json_object *object = append_object(list);
        put(object, "file", new_string(part->path));
        put(object, "program", new_string(part->program));
        put_unless_zero(object, "pid", part->pid);
        put_unless_zero(object, "duration_ns", part->duration_ns);
        put(object, "complete", json_object_new_boolean(part->complete));
        put_figure(object, "pauses", part->times_pauses ? part->pause_count : FIGURE_UNKNOWN);
        put_figure(object, "max_pause_ns", part->max_pause_ns);
        put(object, "collector_share", new_real(part->collector_share));
        put_figure(object, "peak_bytes", part->peak_bytes);
        put(object, "warnings", new_strings(part->warnings));
    }
    return list;
}

static json_object *new_longest(const struct summary *summary) {
    const GArray *longest = summary->pauses.all.longest;
    json_object *list = json_object_new_array();
    for (uint32_t index = 0; index < longest->len; index++) {
        const struct pause *pause = &g_array_index(longest, struct pause, index);
        json_object *object = append_object(list);
        put(object, "name", new_string(pause->name));
        const struct trace_part *origin = trace_part_of_thread(summary->trace, pause->thread);
        put(object, "file", origin ? new_string(origin->path) : NULL);
        put_figure(object, "time_ns", pause->begin_ns);
        put_figure(object, "duration_ns", pause->duration_ns);
        put_figure(object, "thread", trace_thread(summary->trace, pause->thread)->id);
        json_object *parts = json_object_new_object();
        for (uint32_t part = 0; part < pause->part_count; part++) {
            put_figure(parts, pause->parts[part].name, pause->parts[part].total_ns);
        }
        put(object, "phases_ns", parts);
        put_pause_survivors(object, summary, pause);
    }
    return list;
}

static json_object *new_windows(const struct summary *summary) {
    const struct window *windows = summary->utilisation.windows;
    json_object *list = json_object_new_array();
    for (size_t index = 0; index < WINDOW_COUNT && windows[index].known; index++) {
        json_object *object = append_object(list);
        put_figure(object, "window_ns", windows[index].width_ns);
        put(object, "utilisation", new_real(window_utilisation(&windows[index])));
        put(object, "file", new_string(summary_file_of_window(summary, index)));
        put_figure(object, "time_ns", windows[index].start_ns);
    }
    return list;
}

static json_object *new_times(const struct phase_times *times) {
    json_object *object = json_object_new_object();
    if (times->count) {
        put_figure(object, "count", times->count);
        put_figure(object, "total_ns", times->total_ns);
        put_figure(object, "self_ns", times->self_ns);
        put_figure(object, "max_ns", times->max_ns);
    }
    return object;
}

static void put_pauses(json_object *report, const struct summary *summary) {
    const struct distribution *durations = &summary->pauses.all.durations;
    if (!durations->count) {
        return;
    }
    json_object *pauses = json_object_new_object();
    put_figure(pauses, "count", durations->count);
    put_figure(pauses, "total_ns", durations->total);
    put_figure(pauses, "p50_ns", distribution_percentile(durations, 500));
    put_figure(pauses, "p90_ns", distribution_percentile(durations, 900));
    put_figure(pauses, "p99_ns", distribution_percentile(durations, 990));
    put_figure(pauses, "p999_ns", distribution_percentile(durations, 999));
    put_figure(pauses, "max_ns", durations->max);
    put(pauses, "exact", json_object_new_boolean(!summary_is_estimated(summary)));
    put(pauses, "longest", new_longest(summary));
    put(report, "pauses", pauses);
    double share = 0;
    if (summary_collector_share(summary, &share)) {
        put_figure(report, "recorded_ns", summary->utilisation.recorded_ns);
        put(report, "collector_share", new_real(share));
    }
    put(report, "mmu", new_windows(summary));
}

static void put_phases(json_object *report, const struct summary *summary) {
    const struct phases *phases = &summary->phases;
    json_object *by_name = json_object_new_object();
    for (uint32_t index = 0; index < phases->by_name.rows->len; index++) {
        const struct phase_row *row = phases->by_name.rows->pdata[index];
        put(by_name, row->name, new_times(&row->times));
    }
    put(report, "phases", by_name);

    /* Flat, since many parsers refuse nesting as deep as phases may go. */
    json_object *tree = json_object_new_array();
    for (uint32_t index = 0; index < phases->tree->len; index++) {
        const struct phase_node *node = phases->tree->pdata[index];
        json_object *object = new_times(&node->times);
        put(object, "name", new_string(node->name));
        put_figure(object, "depth", node->depth);
        json_object_array_add(tree, object);
    }
    put(report, "phase_tree", tree);

    json_object *left_out = json_object_new_object();
    put_unless_zero(left_out, "unbalanced", summary->left_out.unbalanced);
    put_unless_zero(left_out, "cut", summary->left_out.cut);
    put_unless_zero(left_out, "too_deep", summary->left_out.too_deep);
    put_unless_zero(left_out, "unfinished", summary->left_out.unfinished);
    put(report, "phases_left_out", left_out);
}

static void put_collections(json_object *report, const struct collections *collections) {
    put_unless_zero(report, "collections", collections->count);
    json_object *groups = json_object_new_array();
    for (uint32_t index = 0; index < collections->groups->len; index++) {
        const struct collection_group *group = collections->groups->pdata[index];
        json_object *object = append_object(groups);
        put(object, "reason", new_string(group->reason));
        put_figure(object, "generation", group->generation);
        put_figure(object, "count", group->count);
    }
    put(report, "collection_groups", groups);
    put_figure(report, "max_heap_bytes", collections->max_heap_bytes);
    put_figure(report, "last_heap_bytes", collections->last_heap_bytes);
    put_figure(report, "max_live_bytes", collections->max_live_bytes);
    put_figure(report, "last_live_bytes", collections->last_live_bytes);
    put_figure(report, "allocated_bytes_per_second", flow_rate(&collections->allocation));
    put_figure(report, "promoted_bytes", collections->promoted_bytes);
    put_figure(report, "promoted_bytes_per_second", flow_rate(&collections->promotion));
    put_figure(report, "copied_bytes", collections->copied_bytes);
}

static json_object *new_size_buckets(const struct trace *trace) {
    const GArray *buckets = trace->size_buckets;
    json_object *object = json_object_new_object();
    for (uint32_t index = 0; index < buckets->len; index++) {
        const struct bin *bucket = &g_array_index(buckets, struct bin, index);
        g_autofree char *range =
            g_strdup_printf("%" PRIu64 "-%" PRIu64, bucket->smallest, bucket->largest);
        const char *name = trace->sized_part ? trace->size_bucket_names->pdata[index] : range;
        put_figure(object, name, bucket->count);
    }
    return object;
}

static json_object *new_counter_value(long double value, enum field_type unit) {
    if (unit == FIELD_REAL || value < (long double)INT64_MIN || value > (long double)UINT64_MAX) {
        return new_real((double)value);
    }
    return value < 0 ? json_object_new_int64((int64_t)value)
                     : json_object_new_uint64((uint64_t)value);
}

static json_object *new_counters(const GPtrArray *rows) {
    json_object *counters = json_object_new_object();
    for (uint32_t index = 0; index < rows->len; index++) {
        const struct counter_row *row = rows->pdata[index];
        json_object *object = json_object_new_object();
        put(object, "sum", new_counter_value(row->sum, row->unit));
        if (row->samples) {
            put_figure(object, "count", row->samples);
            put(object, "min", new_counter_value(row->min, row->unit));
            put(object, "max", new_counter_value(row->max, row->unit));
            put(object, "last", new_counter_value(row->last, row->unit));
        } else if (row->has_count) {
            put_figure(object, "count", row->count);
        }
        put(counters, row->name, object);
    }
    return counters;
}

/* Bins that differ cannot be added up, so further histograms of one name are numbered. */
static json_object *new_histograms(const GArray *counters) {
    json_object *histograms = json_object_new_object();
    for (guint index = 0; index < counters->len; index++) {
        const struct counter *counter = &g_array_index(counters, struct counter, index);
        if (counter->form != COUNTER_HISTOGRAM || !counter_was_counting(counter)) {
            continue;
        }
        json_object *counts = json_object_new_array();
        for (guint bin = 0; bin < counter->bins->len; bin++) {
            json_object_array_add(counts, json_object_new_uint64(
                                              g_array_index(counter->bins, struct bin, bin).count));
        }
        g_autofree char *name = g_utf8_make_valid(counter->type->name, -1);
        g_autofree char *numbered = g_strdup_printf("%s #%u", name, index + 1);
        put(histograms, json_object_object_get(histograms, name) ? numbered : name, counts);
    }
    return histograms;
}

static void put_events(json_object *report, const struct events *events) {
    put_figure(report, "events", events->count);
    json_object *counts = json_object_new_object();
    for (uint32_t index = 0; index < events->by_name.rows->len; index++) {
        const struct event_row *row = events->by_name.rows->pdata[index];
        put_figure(counts, row->name, row->count);
    }
    json_object_object_add(report, "event_counts", counts);
}

static json_object *new_recording(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    const struct recording *recording = &summary->recording;
    json_object *object = json_object_new_object();
    put(object, "kinds_off", new_strings(summary->events.kinds_off));
    put_unless_zero(object, "paused_ns", recording->paused_ns);
    put_unless_zero(object, "gaps", recording->gaps);
    if (trace->flight || trace->overwritten) {
        put(object, "overwritten", json_object_new_boolean(trace->overwritten));
    }
    if (trace->flight && trace->overwritten && !trace->parts) {
        put_figure(object, "pauses_from_ns", trace->pauses_from_ns);
        put_figure(object, "phases_from_ns", trace->phases_from_ns);
    }
    put_unless_zero(object, "stall_ns", recording->stall_ns);
    put_unless_zero(object, "max_stall_ns", recording->max_stall_ns);
    put_unless_zero(object, "writer_ns", trace->writer_ns);
    return object;
}

json_object *report_new_json(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    json_object *report = new_document(trace, summary->duration_ns, warnings);
    put(report, "traces", new_parts(trace));
    put_findings(report, &summary->findings);
    put(report, "recording", new_recording(summary));
    put_pauses(report, summary);
    put_phases(report, summary);
    put_collections(report, &summary->collections);
    put_figure(report, "allocations", summary->allocated.blocks);
    put_figure(report, "allocated_bytes", summary->allocated.bytes);
    put_heap_profile(report, summary);
    put(report, "alloc_buckets", new_size_buckets(trace));
    put(report, "counters", new_counters(summary->counters.rows));
    put(report, "histograms", new_histograms(trace->counters));
    put_events(report, &summary->events);
    put(report, "labels", new_strings(summary->labels));
    return report;
}

void report_print_json(const struct summary *summary, FILE *out) {
    finish_document(report_new_json(summary), out);
}
