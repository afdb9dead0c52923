#include "analyse/timeline/timeline.h"

#include "base/numbering.h"

enum {
    SPAN_LIMIT = 40 * 1000,
    SPAN_LANE_LIMIT = 4096,
    COLLECTION_LIMIT = 8000,
    MARK_LIMIT = 500,
    TEXT_LIMIT = 120,
    COUNTER_POINTS = 48,
    SNAPSHOT_LIMIT = 400,
    SNAPSHOT_ROW_LIMIT = 1 << 21,
};

static uint32_t begin_span(void *context, const struct span *span) {
    struct timeline_fold *timeline = context;
    if (span->type->phase == PHASE_PAUSE && !span->pause_depth) {
        pause_details_begin(&timeline->pauses, span);
    }
    return phases_begin(&timeline->phases, span);
}

static void add_outside_pauses(struct timeline_fold *timeline, const struct span *span) {
    struct sieve *sieve = &timeline->spans;
    const uint64_t key = span->thread * (UINT64_C(1) << 32) + span->tag;
    uint32_t number = numbering_find(timeline->lane_numbers, key);
    if (number == NO_NUMBER) {
        if (sieve->lanes->len == SPAN_LANE_LIMIT) {
            sieve->thinned = true;
            return;
        }
        number = numbering_set(timeline->lane_numbers, key, sieve->lanes->len);
        sieve_new_lane(sieve);
        g_array_append_val(timeline->span_threads, span->thread);
    }
    const uint64_t length = span->end_ns - span->begin_ns;
    sieve_add(
        sieve, sieve->lanes->pdata[number],
        (struct grain){
            .time_ns = span->end_ns, .rank = (double)length, .figure = length, .tag = span->tag});
}

static void end_span(void *context, const struct span *span) {
    struct timeline_fold *timeline = context;
    const bool is_pause = span->type->phase == PHASE_PAUSE;
    const bool counts = span_counts(span, timeline->trace);
    if (is_pause && !span->pause_depth) {
        pause_details_end(&timeline->pauses, span, counts);
    } else if (counts && span->tag == PHASE_NO_NODE) {
        timeline->spans.thinned = true;
    } else if (counts && span->pause_depth) {
        pause_details_add_inner(&timeline->pauses, span);
    } else if (counts) {
        add_outside_pauses(timeline, span);
    }
}

static void free_rows(void *rows) { g_array_unref(rows); }

static void init_with_lane(struct sieve *sieve, uint64_t limit, GDestroyNotify release) {
    sieve_init(sieve, limit, release);
    sieve_new_lane(sieve);
}

struct timeline_fold *timeline_fold_new(struct summary *summary) {
    utilisation_want_detail(&summary->utilisation);
    summary->pause_survivors.pause_limit = SURVIVOR_PAUSES;

    struct timeline_fold *timeline = g_new0(struct timeline_fold, 1);
    timeline->trace = summary->trace;
    phases_init(&timeline->phases, summary->trace);
    pause_details_init(&timeline->pauses);
    tracks_init(&timeline->tracks);
    series_set_init(&timeline->counters);
    timeline->counters.point_limit = COUNTER_POINTS;
    sieve_init(&timeline->spans, SPAN_LIMIT, NULL);
    timeline->span_threads = g_array_new(false, false, sizeof(uint32_t));
    init_with_lane(&timeline->collections, COLLECTION_LIMIT, g_rc_box_release);
    init_with_lane(&timeline->marks, MARK_LIMIT, g_free);
    init_with_lane(&timeline->snapshots, SNAPSHOT_ROW_LIMIT, free_rows);
    timeline->matcher =
        matcher_new(summary->trace, (struct span_listener){begin_span, end_span, timeline});
    timeline->lane_numbers = numbering_new();
    return timeline;
}

void timeline_fold_free(struct timeline_fold *timeline) {
    phases_clear(&timeline->phases);
    pause_details_clear(&timeline->pauses);
    tracks_clear(&timeline->tracks);
    series_set_clear(&timeline->counters);
    sieve_clear(&timeline->spans);
    g_array_unref(timeline->span_threads);
    sieve_clear(&timeline->collections);
    sieve_clear(&timeline->marks);
    sieve_clear(&timeline->snapshots);
    matcher_free(timeline->matcher);
    g_hash_table_unref(timeline->lane_numbers);
    g_free(timeline);
}

static void add_collection(struct timeline_fold *timeline, const struct record *record) {
    const struct text *reason = record->values[COLLECTION_REASON].text;
    const size_t length = reason->bytes ? MIN(reason->length, (size_t)TEXT_LIMIT) : 0;
    struct collection_detail *collection = g_rc_box_alloc0(sizeof *collection + length + 1);
    collection->number = ++timeline->collection_count;
    collection->time_ns = record->time_ns;
    if (length) {
        memcpy(collection->reason, reason->bytes, length);
    }
    for (size_t field = COLLECTION_GENERATION; field < COLLECTION_FIELD_COUNT; field++) {
        collection->figures[field] = record->values[field].number;
    }
    const uint64_t heap = collection->figures[COLLECTION_HEAP];
    const uint64_t live = collection->figures[COLLECTION_LIVE];
    tracks_add_figure(&timeline->tracks, &timeline->tracks.heap, record->time_ns, heap);
    tracks_add_figure(&timeline->tracks, &timeline->tracks.live, record->time_ns, live);
    pause_details_add_collection(&timeline->pauses, record, collection);
    sieve_add(&timeline->collections, timeline->collections.lanes->pdata[0],
              (struct grain){.time_ns = record->time_ns,
                             .rank = live == FIGURE_UNKNOWN ? -1 : (double)live,
                             .owned = collection});
}

static void add_snapshot(struct timeline_fold *timeline, const struct record *record) {
    const uint64_t bytes = record->values[SNAPSHOT_BYTES].number;
    GArray *rows = record->values[SNAPSHOT_ROWS].rows;
    tracks_add_figure(&timeline->tracks, &timeline->tracks.snapshots, record->time_ns, bytes);
    sieve_add(&timeline->snapshots, timeline->snapshots.lanes->pdata[0],
              (struct grain){.time_ns = record->time_ns,
                             .rank = (double)bytes,
                             .figure = ++timeline->snapshot_count,
                             .bulk = MAX(rows->len, SNAPSHOT_ROW_LIMIT / SNAPSHOT_LIMIT),
                             .owned = g_array_ref(rows)});
}

/* What the recorder did outranks what the program says, since it explains a hole. */
static void add_mark(struct timeline_fold *timeline, const struct record *record, char *text) {
    sieve_add(&timeline->marks, timeline->marks.lanes->pdata[0],
              (struct grain){
                  .time_ns = record->time_ns, .rank = record->role != ROLE_MARK, .owned = text});
}

static void add_other(struct timeline_fold *timeline, const struct record *record) {
    const union value *values = record->values;
    uint64_t gain = 0;
    switch (record->role) {
    case ROLE_COLLECTION:
        add_collection(timeline, record);
        break;
    case ROLE_SNAPSHOT:
        add_snapshot(timeline, record);
        break;
    case ROLE_COUNTER:
        gain = series_set_add(&timeline->counters, record);
        if (gain) {
            pause_details_add_reading(&timeline->pauses, record, (double)gain);
        }
        break;
    case ROLE_MARK:
        add_mark(timeline, record,
                 g_strndup(values[0].text->bytes ? values[0].text->bytes : "",
                           MIN(values[0].text->length, (size_t)TEXT_LIMIT)));
        break;
    case ROLE_GAP:
        matcher_add(timeline->matcher, record);
        add_mark(timeline, record, g_strdup("Records are missing here"));
        break;
    case ROLE_RECORDING:
        matcher_add(timeline->matcher, record);
        add_mark(timeline, record,
                 g_strdup(values[RECORDING_PHASES].number ? "Phases are recorded from here"
                                                          : "No phases are recorded from here"));
        break;
    default:
        break;
    }
}

void timeline_fold_add(struct timeline_fold *timeline, const struct record *batch, size_t count) {
    for (const struct record *record = batch; record < batch + count; record++) {
        if (record->role == ROLE_BEGIN || record->role == ROLE_END || record->role == ROLE_NEXT) {
            matcher_add(timeline->matcher, record);
        } else if (record->role == ROLE_GAUGE) {
            pause_details_add_reading(&timeline->pauses, record,
                                      tracks_add_gauge(&timeline->tracks, record));
        } else {
            add_other(timeline, record);
        }
    }
}

void timeline_fold_finish(struct timeline_fold *timeline, uint64_t end_ns) {
    matcher_finish(timeline->matcher);
    pause_details_finish(&timeline->pauses);
    series_set_finish(&timeline->counters, timeline->trace, end_ns);
}
