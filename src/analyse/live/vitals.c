#include "analyse/live/vitals.h"

#include "analyse/counters.h"
#include "analyse/heap_view.h"
#include "model/figure.h"

#define RECENT_NS UINT64_C(5000000000)

static bool is_outer_pause(const struct span *span) {
    return span->type->phase == PHASE_PAUSE && !span->pause_depth;
}

static uint32_t begin_span(void *context, const struct span *span) {
    struct vitals *vitals = context;
    if (is_outer_pause(span) && !vitals->open_pauses++) {
        vitals->open_since_ns = span->begin_ns;
    }
    return 0;
}

static void end_span(void *context, const struct span *span) {
    struct vitals *vitals = context;
    if (span->type->phase != PHASE_PAUSE) {
        return;
    }
    const bool counts = span->whole && span->begin_ns >= vitals->trace->pauses_from_ns;
    pauses_add(&vitals->pauses, span, span->type->name, counts);
    vitals->pauses_left_out += !span->whole;
    vitals->open_pauses -= is_outer_pause(span);
    if (counts) {
        paused_time_add(&vitals->paused, span->begin_ns, span->end_ns);
    }
    if (counts && is_outer_pause(span)) {
        vitals->recent[vitals->recent_count++ % VITAL_ROWS] = (struct recent_pause){
            span->type->name, span->begin_ns, span->end_ns - span->begin_ns, span->thread};
    }
}

struct vitals *vitals_new(const struct trace *trace) {
    struct vitals *vitals = g_new(struct vitals, 1);
    *vitals = (struct vitals){
        .trace = trace,
        .live = {FIGURE_UNKNOWN, FIGURE_UNKNOWN},
        .matcher = matcher_new(trace, (struct span_listener){begin_span, end_span, vitals}),
        .phases_recorded = true,
        .phases_changed_ns = trace->pauses_from_ns,
    };
    pauses_init(&vitals->pauses, trace);
    collections_init(&vitals->collections, trace);
    name_table_init(&vitals->counters, sizeof(struct vital_counter));
    name_table_init(&vitals->gauges, sizeof(struct vital_gauge));
    paused_time_init(&vitals->paused);
    return vitals;
}

static void forget_sites(struct vitals *vitals) {
    g_clear_pointer(&vitals->live_sites, breakdown_free);
    g_clear_pointer(&vitals->allocating_sites, breakdown_free);
}

void vitals_free(struct vitals *vitals) {
    matcher_free(vitals->matcher);
    pauses_clear(&vitals->pauses);
    collections_clear(&vitals->collections);
    name_table_clear(&vitals->counters);
    name_table_clear(&vitals->gauges);
    paused_time_clear(&vitals->paused);
    forget_sites(vitals);
    g_clear_pointer(&vitals->snapshot_rows, g_array_unref);
    g_free(vitals);
}

static uint64_t recorded_until(const struct vitals *vitals, uint64_t time_ns) {
    const uint64_t since_ns = time_ns - MIN(time_ns, vitals->phases_changed_ns);
    return vitals->recorded_ns + (vitals->phases_recorded ? since_ns : 0);
}

static void add_change_of_recording(struct vitals *vitals, const struct record *record) {
    matcher_add(vitals->matcher, record);
    recording_add(&vitals->recording, record);
    if (record->role == ROLE_RECORDING) {
        vitals->recorded_ns = recorded_until(vitals, record->time_ns);
        vitals->phases_recorded = record->values[RECORDING_PHASES].number;
        vitals->phases_changed_ns = MAX(vitals->phases_changed_ns, record->time_ns);
    }
}

static void add_gauge(struct vitals *vitals, const struct record *record) {
    struct vital_gauge *gauge = name_table_row(&vitals->gauges, record->type);
    gauge->unit = record->type->fields[0].type;
    gauge->last = record->values[0];
}

static void add_snapshot(struct vitals *vitals, const struct record *record) {
    const union value *values = record->values;
    g_clear_pointer(&vitals->snapshot_rows, g_array_unref);
    vitals->snapshot_rows = g_array_ref(values[SNAPSHOT_ROWS].rows);
    vitals->snapshot_ns = record->time_ns;
    vitals->live = (struct usage){values[SNAPSHOT_BYTES].number, values[SNAPSHOT_BLOCKS].number};
}

void vitals_add(struct vitals *vitals, const struct record *batch, size_t count) {
    for (const struct record *record = batch; record < batch + count; record++) {
        switch (record->role) {
        case ROLE_BEGIN:
        case ROLE_NEXT:
        case ROLE_END:
            matcher_add(vitals->matcher, record);
            break;
        case ROLE_GAUGE:
            add_gauge(vitals, record);
            break;
        case ROLE_COLLECTION:
            collections_add(&vitals->collections, record);
            break;
        case ROLE_SNAPSHOT:
            add_snapshot(vitals, record);
            break;
        case ROLE_GAP:
        case ROLE_RECORDING:
            add_change_of_recording(vitals, record);
            break;
        default:
            break;
        }
    }
}

/* A pause that is under way counts as far as it has got. */
static void update_shares(struct vitals *vitals, bool ended) {
    const uint64_t now_ns = vitals->now_ns;
    const struct paused_time *paused = &vitals->paused;
    const uint64_t recorded_ns = recorded_until(vitals, now_ns);
    const bool any = vitals->pauses.all.durations.count || vitals->open_pauses;
    const uint64_t open_ns = vitals->open_pauses ? CLAMP(vitals->open_since_ns,
                                                         MIN(paused->kept_from_ns, now_ns), now_ns)
                                                 : now_ns;
    const uint64_t paused_ns =
        paused->total_ns + now_ns - open_ns - paused_time_between(paused, open_ns, now_ns);
    vitals->share = any && recorded_ns ? MIN((double)paused_ns / (double)recorded_ns, 1) : -1;

    const uint64_t known_ns = MAX(paused->kept_from_ns, vitals->phases_changed_ns);
    const uint64_t from_ns = MAX(now_ns - MIN(now_ns, RECENT_NS), known_ns);
    vitals->recent_share = -1;
    if (any && !ended && vitals->phases_recorded && from_ns < now_ns) {
        const uint64_t until_ns = MAX(open_ns, from_ns);
        vitals->recent_ns = now_ns - from_ns;
        vitals->recent_share =
            (double)(paused_time_between(paused, from_ns, until_ns) + now_ns - until_ns) /
            (double)vitals->recent_ns;
    }
}

/* `elapsed_ns` is since the start if the run has ended, and otherwise since the last update. */
static void update_growth(struct growth *growth, uint64_t elapsed_ns, bool ended) {
    const uint64_t earlier = ended ? 0 : growth->earlier;
    const bool known = growth->total != FIGURE_UNKNOWN;
    growth->rate = known && elapsed_ns && growth->total >= earlier
                       ? (double)(growth->total - earlier) * 1e9 / (double)elapsed_ns
                       : -1;
    growth->earlier = known ? growth->total : 0;
}

static int compare_counters(const void *left_pointer, const void *right_pointer) {
    const struct vital_counter *left = *(void *const *)left_pointer;
    const struct vital_counter *right = *(void *const *)right_pointer;
    if (left->growth.rate != right->growth.rate) {
        return left->growth.rate > right->growth.rate ? -1 : 1;
    }
    return compare_largest_first(left->growth.total, right->growth.total, left->name, right->name);
}

static void update_counters(struct vitals *vitals, uint64_t elapsed_ns, bool ended) {
    const GPtrArray *rows = vitals->counters.rows;
    for (guint index = 0; index < rows->len; index++) {
        ((struct vital_counter *)rows->pdata[index])->growth.total = 0;
    }
    const GArray *counters = vitals->trace->counters;
    for (guint index = 0; index < counters->len; index++) {
        const struct counter *counter = &g_array_index(counters, struct counter, index);
        if (counter_was_counting(counter) && counter->total != FIGURE_UNKNOWN) {
            struct vital_counter *row = name_table_row(&vitals->counters, counter->type);
            row->growth.total = saturating_add(row->growth.total, counter->total);
        }
    }
    for (guint index = 0; index < rows->len; index++) {
        update_growth(&((struct vital_counter *)rows->pdata[index])->growth, elapsed_ns, ended);
    }
    name_table_sort(&vitals->counters, compare_counters);
}

static void update_heap(struct vitals *vitals) {
    const struct profile *profile = &vitals->trace->profile;
    struct heap heap;
    heap_init(&heap, profile);
    heap_finish(&heap, vitals->now_ns);
    const struct breakdown_plan plan = {.grouping = heap_view_natural_grouping(&heap),
                                        .row_limit = VITAL_ROWS};
    forget_sites(vitals);
    if (profile->follows_blocks) {
        const struct measure live = {.kind = MEASURE_LIVE, .at = MOMENT_END};
        vitals->live_sites = heap_view_make(&heap, live, plan).breakdown;
        vitals->live = heap.at_end;
        vitals->snapshot_ns = FIGURE_UNKNOWN;
    } else if (vitals->snapshot_rows) {
        g_autoptr(GPtrArray) lists = g_ptr_array_new();
        g_ptr_array_add(lists, vitals->snapshot_rows);
        vitals->live_sites = breakdown_new(profile, loads_of_rows(profile, lists), plan);
    }
    const struct measure allocated = {.kind = MEASURE_ALLOCATED};
    if (measure_is_known(&heap, allocated)) {
        vitals->allocating_sites = heap_view_make(&heap, allocated, plan).breakdown;
    }
    const uint64_t stated = vitals->trace->allocated_bytes;
    vitals->allocated.total = vitals->allocating_sites   ? heap.allocated.bytes
                              : stated != FIGURE_UNKNOWN ? stated
                                                         : vitals->collections.allocated_bytes;
    heap_clear(&heap);
}

void vitals_update(struct vitals *vitals, bool ended) {
    const uint64_t before_ns = ended ? 0 : vitals->now_ns;
    vitals->now_ns = MAX(before_ns, vitals->trace->duration_ns);
    const uint64_t elapsed_ns = vitals->now_ns - before_ns;
    if (ended) {
        matcher_finish(vitals->matcher);
    }
    update_shares(vitals, ended);
    update_counters(vitals, elapsed_ns, ended);
    update_heap(vitals);
    update_growth(&vitals->allocated, elapsed_ns, ended);
    /* The collections before these were overwritten, and what they counted with them. */
    if (!before_ns && !vitals->allocating_sites && vitals->trace->pauses_from_ns) {
        vitals->allocated.rate = -1;
    }
}
