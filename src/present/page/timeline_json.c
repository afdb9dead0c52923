#include "present/page/sections.h"

enum { SITES_OF_PAUSE = 8 };

struct writer {
    const struct summary *summary;
    const struct timeline_fold *timeline;
    struct page_names *names;
    json_object *threads;
    uint32_t *thread_numbers; /* by the trace's index: 1 more than the page's, or 0 */
};

static uint64_t thread_number(struct writer *writer, uint32_t index) {
    if (!writer->thread_numbers[index]) {
        const struct thread *thread = trace_thread(writer->summary->trace, index);
        APPEND(append_list(writer->threads), thread->id, page_name(writer->names, thread->name));
        writer->thread_numbers[index] = (uint32_t)json_object_array_length(writer->threads);
    }
    return writer->thread_numbers[index] - 1;
}

static void write_nodes(const struct writer *writer, json_object *list) {
    const GPtrArray *nodes = writer->timeline->phases.nodes;
    for (guint index = 0; index < nodes->len; index++) {
        const struct phase_node *node = nodes->pdata[index];
        APPEND(append_list(list), page_name(writer->names, node->name), node->parent,
               node->style == PHASE_CONCURRENT);
    }
}

static void write_spans(struct writer *writer, json_object *list) {
    const struct timeline_fold *timeline = writer->timeline;
    for (guint index = 0; index < timeline->spans.lanes->len; index++) {
        const struct lane *lane = timeline->spans.lanes->pdata[index];
        const uint64_t thread =
            thread_number(writer, g_array_index(timeline->span_threads, uint32_t, index));
        for (guint each = 0; each < lane->grains->len; each++) {
            const struct grain *span = lane_grain(lane, each);
            APPEND(list, thread, span->tag, span->time_ns - span->figure, span->figure);
        }
    }
}

static const char *unit_name(enum field_type unit) {
    return unit == FIELD_BYTES ? "bytes" : unit == FIELD_NANOSECONDS ? "ns" : "number";
}

static void write_readings(const struct writer *writer, const GArray *readings, json_object *list) {
    for (guint index = 0; index < readings->len; index++) {
        const struct reading *reading = &g_array_index(readings, struct reading, index);
        APPEND(list, page_name(writer->names, reading->type->name), reading->samples);
        append_real(list, reading->sum);
        append_real(list, reading->samples > 1 ? reading->last : 0);
    }
}

static void write_survivors(const struct writer *writer, const struct pause_detail *detail,
                            json_object *row) {
    const struct pause pause = {.begin_ns = detail->span.begin_ns,
                                .duration_ns = detail->span.duration_ns,
                                .thread = detail->thread};
    g_autoptr(owned_breakdown) sites = summary_pause_sites(writer->summary, &pause, SITES_OF_PAUSE);
    json_object *list = append_list(row);
    for (guint index = 0; sites && index < sites->branches->len; index++) {
        const struct branch *site = breakdown_branch(sites, index);
        const uint64_t detail_name =
            page_name(writer->names, site->name ? site->name->detail : NULL);
        APPEND(list, page_place_name(writer->names, site->name), detail_name,
               (uint64_t)site->total.first, (uint64_t)site->total.second);
    }
}

static void write_pause(struct writer *writer, const struct pause_detail *pause, json_object *row) {
    APPEND(row, thread_number(writer, pause->thread), pause->span.node, pause->span.begin_ns,
           pause->span.duration_ns, pause->collection ? pause->collection->number : 0);
    json_object *inner = append_list(row);
    for (guint index = 0; index < pause->inner->len; index++) {
        const struct inner_span *span = &g_array_index(pause->inner, struct inner_span, index);
        APPEND(inner, span->node, span->begin_ns - pause->span.begin_ns, span->duration_ns);
    }
    json_object *rests = append_list(row);
    for (guint index = 0; index < pause->rest->len; index++) {
        const struct inner_rest *rest = &g_array_index(pause->rest, struct inner_rest, index);
        APPEND(rests, rest->node, rest->count, rest->total_ns);
    }
    write_readings(writer, pause->readings, append_list(row));
    write_survivors(writer, pause, row);
}

static void write_collection(const struct writer *writer,
                             const struct collection_detail *collection, GHashTable *written,
                             json_object *list) {
    if (collection && g_hash_table_add(written, (void *)collection)) {
        json_object *row = append_list(list);
        APPEND(row, collection->number, collection->time_ns,
               page_name(writer->names, *collection->reason ? collection->reason : NULL));
        append_figures(row, collection->figures + COLLECTION_GENERATION,
                       COLLECTION_FIELD_COUNT - COLLECTION_GENERATION);
    }
}

static void put_pauses_and_collections(struct writer *writer, json_object *object) {
    const GPtrArray *kept = writer->timeline->pauses.kept;
    json_object *pauses = put_list(object, "pauses");
    json_object *collections = put_list(object, "collections");
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < kept->len; index++) {
        const struct pause_detail *pause = kept->pdata[index];
        write_pause(writer, pause, append_list(pauses));
        write_collection(writer, pause->collection, written, collections);
    }
    const struct lane *lane = writer->timeline->collections.lanes->pdata[0];
    for (guint index = 0; index < lane->grains->len; index++) {
        write_collection(writer, lane_grain(lane, index)->owned, written, collections);
    }
}

static void write_track(const struct track *track, json_object *list) {
    if (!track->highs) {
        return;
    }
    json_object *object = append_object(list);
    put(object, "name", new_string(track->name));
    put(object, "description", new_string(track->description));
    put(object, "unit", new_string(unit_name(track->unit)));
    json_object *steps = put_list(object, "steps");
    json_object *values = put_list(object, "values");
    g_autoptr(GArray) points = track_points(track);
    uint64_t before_ns = 0;
    for (guint index = 0; index < points->len; index++) {
        const struct track_point *point = &g_array_index(points, struct track_point, index);
        APPEND(steps, point->time_ns - before_ns);
        append_real(values, point->value);
        before_ns = point->time_ns;
    }
}

static void put_tracks(const struct tracks *tracks, json_object *object) {
    json_object *sizes = put_list(object, "sizes");
    write_track(&tracks->heap, sizes);
    write_track(&tracks->live, sizes);
    write_track(&tracks->snapshots, sizes);
    json_object *gauges = put_list(object, "gauges");
    for (guint index = 0; index < tracks->gauges.rows->len; index++) {
        write_track(tracks->gauges.rows->pdata[index], gauges);
    }
}

static void put_utilisation(const struct utilisation_detail *detail, json_object *object) {
    json_object *windows = put_list(object, "windows");
    for (size_t index = 0; index < FINE_WINDOW_COUNT && detail->windows[index].known; index++) {
        const struct window *window = &detail->windows[index];
        APPEND(append_list(windows), window->width_ns, window->start_ns, window->paused_ns);
    }
    put_figure(object, "slice_ns", detail->slice_ns);
    json_object *slices = put_list(object, "slices");
    for (size_t index = 0; index < SLICE_COUNT; index++) {
        APPEND(slices, detail->slices[index].recorded_ns, detail->slices[index].paused_ns);
    }
}

static void put_thinned(const struct timeline_fold *timeline, json_object *object) {
    json_object *thinned = json_object_new_object();
    put(thinned, "pauses", json_object_new_boolean(timeline->pauses.thinned));
    put(thinned, "phases", json_object_new_boolean(timeline->spans.thinned));
    put(thinned, "tracks", json_object_new_boolean(timeline->tracks.sieve.thinned));
    put(thinned, "marks", json_object_new_boolean(timeline->marks.thinned));
    put(object, "thinned", thinned);
    put_figure(object, "always_kept", ALWAYS_KEPT_PAUSES);
    put_figure(object, "survivor_pauses", SURVIVOR_PAUSES);
}

json_object *new_page_timeline(const struct summary *summary, const struct timeline_fold *timeline,
                               struct page_names *names) {
    json_object *object = json_object_new_object();
    uint32_t *thread_numbers = g_new0(uint32_t, summary->trace->threads->len);
    struct writer writer = {summary, timeline, names, put_list(object, "threads"), thread_numbers};
    write_nodes(&writer, put_list(object, "nodes"));
    put_pauses_and_collections(&writer, object);
    write_spans(&writer, put_list(object, "spans"));
    g_free(thread_numbers);
    put_tracks(&timeline->tracks, object);
    put_utilisation(summary->utilisation.detail, object);
    json_object *marks = put_list(object, "marks");
    const struct lane *lane = timeline->marks.lanes->pdata[0];
    for (guint index = 0; index < lane->grains->len; index++) {
        const struct grain *mark = lane_grain(lane, index);
        APPEND(append_list(marks), mark->time_ns, page_name(names, mark->owned));
    }
    put_thinned(timeline, object);
    return object;
}
