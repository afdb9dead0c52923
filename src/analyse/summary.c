/* Hands each record and each span to the folds that want it. */
#include "analyse/summary.h"

#include "analyse/string_set.h"
#include "model/figure.h"

static inline uint32_t begin_span(void *context, const struct span *span) {
    struct summary *summary = context;
    if (span->type->phase == PHASE_PAUSE) {
        pause_survivors_begin(&summary->pause_survivors);
    }
    return phases_begin(&summary->phases, span);
}

__attribute__((always_inline)) static inline void end_span(void *context, const struct span *span) {
    struct summary *summary = context;
    bool is_pause = span->type->phase == PHASE_PAUSE;
    bool counts = span_counts(span, summary->trace);
    const struct phase_row *row = name_table_row(&summary->phases.by_name, span->type);
    pauses_add(&summary->pauses, span, row->name, counts);
    if (counts) {
        phases_add(&summary->phases, span);
    }
    if (is_pause) {
        pause_survivors_end(&summary->pause_survivors, span, counts);
    }
    /* Inner pauses go in too: they change nothing unless the one around them is left out. */
    if (counts && is_pause) {
        utilisation_add(&summary->utilisation, span->begin_ns, span->end_ns);
    }
    if (counts && is_pause && !span->pause_depth) {
        collection_costs_add_pause(&summary->collections.costs, span->begin_ns, span->end_ns);
    }
}

static void set_phases_recorded(struct summary *summary, bool recorded, uint64_t time_ns) {
    if (recorded && !summary->phases_recorded) {
        utilisation_open(&summary->utilisation, MAX(time_ns, summary->trace->pauses_from_ns));
    } else if (!recorded && summary->phases_recorded) {
        utilisation_close(&summary->utilisation, time_ns);
    }
    summary->phases_recorded = recorded;
}

struct summary *summary_new(const struct trace *trace) {
    struct summary *summary = g_new0(struct summary, 1);
    summary->trace = trace;
    pauses_init(&summary->pauses, trace);
    utilisation_init(&summary->utilisation);
    phases_init(&summary->phases, trace);
    collections_init(&summary->collections, trace);
    name_table_init(&summary->counters, sizeof(struct counter_row));
    events_init(&summary->events);
    heap_init(&summary->heap, &trace->profile);
    pause_survivors_init(&summary->pause_survivors);
    series_set_init(&summary->series);
    summary->matcher = matcher_new(trace, (struct span_listener){begin_span, end_span, summary});
    summary->label_set = string_set_new();
    set_phases_recorded(summary, true, 0);
    return summary;
}

void summary_wish(struct summary *summary, const struct summary_wishes *wishes) {
    heap_want(&summary->heap, wishes->moments);
    summary->series.point_limit = wishes->series_points;
}

void summary_free(struct summary *summary) {
    pauses_clear(&summary->pauses);
    utilisation_clear(&summary->utilisation);
    phases_clear(&summary->phases);
    collections_clear(&summary->collections);
    name_table_clear(&summary->counters);
    events_clear(&summary->events);
    heap_clear(&summary->heap);
    pause_survivors_clear(&summary->pause_survivors);
    series_set_clear(&summary->series);
    findings_clear(&summary->findings);
    matcher_free(summary->matcher);
    g_hash_table_unref(summary->label_set);
    if (summary->labels) {
        g_ptr_array_unref(summary->labels);
    }
    g_free(summary);
}

static void add_label(struct summary *summary, const struct text *label) {
    if (label->bytes) {
        string_set_add(summary->label_set, label->bytes, label->length);
    }
}

static void add_change_of_recording(struct summary *summary, const struct record *record) {
    matcher_add(summary->matcher, record);
    recording_add(&summary->recording, record);
    if (record->role == ROLE_RECORDING) {
        set_phases_recorded(summary, record->values[RECORDING_PHASES].number, record->time_ns);
    }
    if (record->role == ROLE_GAP || summary->recording.paused) {
        collections_interrupt(&summary->collections);
    }
}

static inline void add_gauge(struct summary *summary, const struct record *record) {
    struct counter_row *row = name_table_row(&summary->counters, record->type);
    counter_row_add_sample(row, record);
    if (row->unit != FIELD_UNSIGNED && heap_resident_may_want(&summary->heap.residents, record)) {
        heap_resident_add_gauge(&summary->heap.residents, record);
    }
}

static inline void add_collection(struct summary *summary, const struct record *record) {
    collections_add(&summary->collections, record);
    pause_survivors_add(&summary->pause_survivors, record);
}

static void add_record(struct summary *summary, const struct record *record) {
    switch (record->role) {
    case ROLE_BEGIN:
    case ROLE_NEXT:
    case ROLE_END:
        matcher_add(summary->matcher, record);
        break;
    case ROLE_COLLECTION:
        add_collection(summary, record);
        break;
    case ROLE_GAUGE:
        add_gauge(summary, record);
        break;
    case ROLE_SURVIVORS:
        heap_add_survivors(&summary->heap, record);
        pause_survivors_add(&summary->pause_survivors, record);
        break;
    case ROLE_SNAPSHOT:
        heap_add_snapshot(&summary->heap, record);
        break;
    case ROLE_COUNTER:
        series_set_add(&summary->series, record);
        break;
    case ROLE_LABEL:
        add_label(summary, record->values[1].text);
        break;
    case ROLE_OVERHEAD:
        recording_add(&summary->recording, record);
        break;
    case ROLE_GAP:
    case ROLE_RECORDING:
        add_change_of_recording(summary, record);
        break;
    default:
        break;
    }
}

/* Most phases are plain, and have nothing inside them. */
static inline bool begins_leaf(const struct record *record, const struct record *last) {
    return record < last && record->role == ROLE_BEGIN && record[1].role == ROLE_END &&
           record[1].type == record->type && record[1].thread == record->thread &&
           record->type->phase == PHASE_PLAIN;
}

/* Adds leaves in a row, which need no spans, and gives the record after them. */
static inline const struct record *add_leaves(struct summary *summary, struct span *parent,
                                              const struct record *record,
                                              const struct record *last) {
    struct open_pause *around = pauses_state_if_pause(&summary->pauses, parent);
    do {
        const struct phase_row *row = phases_enter(&summary->phases, record->type, parent->tag);
        if (G_UNLIKELY(!row->node_times)) {
            break;
        }
        const uint64_t duration_ns = record[1].time_ns - record->time_ns;
        parent->children_ns += duration_ns;
        phase_times_add(row->node_times, duration_ns, duration_ns);
        if (around) {
            open_pause_add_part(around, row->name, duration_ns);
        }
        record += 2;
    } while (begins_leaf(record, last) && record->thread == parent->thread);
    return record;
}

/* Does the matcher's work for it while one thread's phases nest as they should. Gives the first
   record that it leaves. */
__attribute__((noinline)) static const struct record *add_usual(struct summary *summary,
                                                                struct span_stack *stack,
                                                                const struct record *record,
                                                                const struct record *last) {
    const uint32_t thread = record->thread;
    while (record <= last) {
        record_prefetch_after(record);
        if (record->role == ROLE_GAUGE) {
            add_gauge(summary, record++);
            continue;
        }
        if (record->role == ROLE_COLLECTION) {
            add_collection(summary, record++);
            continue;
        }
        if (record->thread != thread) {
            break;
        }
        struct span *innermost = span_stack_innermost(stack);
        if (record->role == ROLE_END && stack->depth && innermost->type == record->type) {
            end_span(summary, span_stack_pop(stack, record++->time_ns));
            continue;
        }
        if (record->role != ROLE_BEGIN || record->type->phase == PHASE_CONCURRENT ||
            stack->depth == stack->capacity) {
            break;
        }
        const struct record *next = stack->depth && begins_leaf(record, last)
                                        ? add_leaves(summary, innermost, record, last)
                                        : record;
        if (next == record) {
            struct span *span = span_stack_push(stack, next++);
            span->tag = begin_span(summary, span);
        }
        record = next;
    }
    return record;
}

void summary_add(struct summary *summary, const struct record *batch, size_t count) {
    if (!count) {
        return;
    }
    const struct record *last = batch + count - 1;
    for (const struct record *record = batch; record <= last;) {
        const bool may_hurry = (record->role == ROLE_BEGIN || record->role == ROLE_END) &&
                               record->time_ns >= summary->trace->phases_from_ns;
        struct span_stack *stack =
            may_hurry ? matcher_lend_stack(summary->matcher, record->thread) : NULL;
        const struct record *next = stack ? add_usual(summary, stack, record, last) : record;
        if (next == record) {
            add_record(summary, next++);
        }
        record = next;
    }
    summary->duration_ns = last->time_ns;
}

static void add_up_allocations(struct summary *summary) {
    const GArray *buckets = summary->trace->size_buckets;
    for (uint32_t index = 0; index < buckets->len; index++) {
        uint64_t count = g_array_index(buckets, struct bin, index).count;
        summary->sized_allocations = saturating_add(summary->sized_allocations, count);
    }
    summary->allocated = summary->heap.allocated;
    if (summary->allocated.bytes == FIGURE_UNKNOWN) {
        summary->allocated.bytes = summary->collections.allocated_bytes;
    }
    if (summary->allocated.blocks == FIGURE_UNKNOWN && summary->sized_allocations &&
        !summary->trace->sized_part) {
        summary->allocated.blocks = summary->sized_allocations;
    }
}

struct summary summary_so_far(const struct summary *summary) {
    struct summary view = *summary;
    view.duration_ns = MAX(view.duration_ns, view.trace->duration_ns);
    recording_finish(&view.recording, view.duration_ns);
    heap_finish(&view.heap, view.duration_ns);
    add_up_allocations(&view);
    return view;
}

void summary_finish(struct summary *summary) {
    const struct trace *trace = summary->trace;
    summary->duration_ns = MAX(summary->duration_ns, trace->duration_ns);
    summary->left_out = matcher_finish(summary->matcher);
    set_phases_recorded(summary, false, summary->duration_ns);
    phases_finish(&summary->phases);
    collections_finish(&summary->collections);
    counters_finish(&summary->counters, trace);
    events_finish(&summary->events, trace);
    recording_finish(&summary->recording, summary->duration_ns);
    for (guint index = 0; index < trace->labels->len; index++) {
        const char *label = trace->labels->pdata[index];
        string_set_add(summary->label_set, label, strlen(label));
    }
    summary->labels = string_set_take_sorted(summary->label_set);
    heap_finish(&summary->heap, summary->duration_ns);
    series_set_finish(&summary->series, trace, summary->duration_ns);
    add_up_allocations(summary);
    if (!trace->parts) {
        heap_settle_promotion(&summary->heap, collections_have_generations(&summary->collections));
        findings_find(&summary->findings, summary);
    }
}

bool summary_times_pauses(const struct summary *summary) {
    const GPtrArray *types = summary->trace->types;
    for (guint index = 0; index < types->len; index++) {
        const struct record_type *type = types->pdata[index];
        if (type->phase == PHASE_PAUSE && !type->switched_off) {
            return true;
        }
    }
    return summary->pauses.all.durations.count > 0;
}

bool summary_knows_end(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    for (guint index = 0; trace->parts && index < trace->parts->len; index++) {
        if (!trace_part(trace, index)->knows_end) {
            return false;
        }
    }
    const struct collections *collections = &summary->collections;
    struct snapshot last;
    /* A collection's own snapshot may come just before its record. */
    return trace->profile.follows_blocks ||
           (heap_moment(&summary->heap, MOMENT_END, &last) && collections->count &&
            (collections->previous_ns <= last.time_ns ||
             collections->last_live_bytes == last.live.bytes));
}

bool summary_collector_share(const struct summary *summary, double *share) {
    const struct utilisation *utilisation = &summary->utilisation;
    if (!summary->pauses.all.durations.count || !utilisation->recorded_ns) {
        return false;
    }
    *share = (double)utilisation->paused_ns / (double)utilisation->recorded_ns;
    return true;
}

struct breakdown *summary_pause_sites(const struct summary *summary, const struct pause *pause,
                                      uint32_t row_limit) {
    const GPtrArray *lists =
        pause->survivors ? pause->survivors : pause_survivors_of(&summary->pause_survivors, pause);
    const struct profile *profile = &summary->trace->profile;
    const struct breakdown_plan plan = {.grouping = heap_view_natural_grouping(&summary->heap),
                                        .row_limit = row_limit};
    return lists ? breakdown_new(profile, loads_of_rows(profile, lists), plan) : NULL;
}

bool summary_is_estimated(const struct summary *summary) {
    return !distribution_is_exact(&summary->pauses.all.durations) || !summary->utilisation.exact;
}
