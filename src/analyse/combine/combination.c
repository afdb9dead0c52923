#include "analyse/combine/combination.h"

#include "analyse/combine/coverage.h"
#include "analyse/combine/facts.h"
#include "analyse/combine/folds.h"
#include "analyse/combine/profiles.h"
#include "analyse/combine/strays.h"
#include "analyse/string_set.h"

#include <math.h>

struct combination {
    struct trace *trace;
    struct summary *summary;
    struct fact_sum facts;
    struct profile_sum profiles;
    struct coverage coverage;
    struct remarks warnings;
    struct remarks notes;
    GHashTable *runs;
    struct phases_left_out left_out;
    struct usage allocated;
    bool overflows_lists; /* where no one trace did */
    bool lacks_promotion; /* some trace has survivors, but not how many were promoted */
};

struct combination *combination_new(void) {
    struct combination *combination = g_new0(struct combination, 1);
    combination->trace = trace_new();
    combination->summary = summary_new(combination->trace);
    combination->summary->phases_recorded = false;
    combination->runs = strays_new_runs();
    fact_sum_init(&combination->facts, combination->trace);
    profile_sum_init(&combination->profiles, &combination->trace->profile);
    coverage_init(&combination->coverage);
    remarks_init(&combination->warnings);
    remarks_init(&combination->notes);
    return combination;
}

static struct trace_part part_of(const struct summary *summary, const char *path) {
    const struct distribution *durations = &summary->pauses.all.durations;
    struct snapshot peak;
    struct trace_part part = {
        .path = g_strdup(path),
        .program = g_strdup(summary->trace->program),
        .pid = summary->trace->pid,
        .run = summary->trace->run,
        .duration_ns = summary->duration_ns,
        .complete = summary->trace->complete,
        .times_pauses = summary_times_pauses(summary),
        .knows_end = summary_knows_end(summary),
        .pause_count = durations->count,
        .max_pause_ns = durations->count ? durations->max : FIGURE_UNKNOWN,
        .collector_share = NAN,
        .max_live_bytes = summary->collections.max_live_bytes,
        .allocated_bytes = summary->heap.allocated.bytes,
        .peak_bytes =
            heap_moment(&summary->heap, MOMENT_PEAK, &peak) ? peak.live.bytes : FIGURE_UNKNOWN,
    };
    summary_collector_share(summary, &part.collector_share);
    return part;
}

static void notice_copy(struct combination *combination, const struct summary *summary,
                        const struct trace_part *part) {
    char *warning = strays_notice_copy(combination->runs, summary, part->path);
    if (warning) {
        combination->trace->doubted = SCOPE_ALL;
        g_ptr_array_add(part->warnings, warning);
    }
}

/* The report of one trace gives the times from which its records count. */
static void note_overwriting(struct combination *combination, const struct trace *trace,
                             const char *path) {
    if (trace->flight && trace->overwritten) {
        remarks_add_one(&combination->notes, "Flight mode kept only the newest records.", path);
    }
}

static void free_rows(void *rows) { g_array_unref(rows); }

static GPtrArray *moved_survivors(const GPtrArray *lists, const uint32_t *sites) {
    GPtrArray *moved = g_ptr_array_new_with_free_func(free_rows);
    for (guint list = 0; list < lists->len; list++) {
        GArray *rows = g_array_copy(lists->pdata[list]);
        for (guint index = 0; index < rows->len; index++) {
            struct site_row *row = &g_array_index(rows, struct site_row, index);
            row->site = sites[row->site];
        }
        g_ptr_array_add(moved, rows);
    }
    return moved;
}

static const char *own_name(struct summary *summary, const char *name) {
    return ((const struct phase_row *)name_table_named(&summary->phases.by_name, name))->name;
}

static void add_pauses(struct summary *into, const struct summary *from, uint32_t first_thread,
                       const uint32_t *sites) {
    const struct pause_set *set = &from->pauses.all;
    distribution_merge(&into->pauses.all.durations, &set->durations);
    for (guint index = 0; set->longest && index < set->longest->len; index++) {
        struct pause pause = g_array_index(set->longest, struct pause, index);
        const GPtrArray *survivors = pause_survivors_of(&from->pause_survivors, &pause);
        pause.survivors = survivors ? moved_survivors(survivors, sites) : NULL;
        pause.thread += first_thread;
        pause.name = own_name(into, pause.name);
        for (uint32_t part = 0; part < pause.part_count; part++) {
            pause.parts[part].name = own_name(into, pause.parts[part].name);
        }
        pause_set_add_to_longest(&into->pauses.all, &pause);
    }
}

static void add_utilisation(struct summary *into, const struct utilisation *from, uint32_t part) {
    struct utilisation *sum = &into->utilisation;
    sum->recorded_ns = saturating_add(sum->recorded_ns, from->recorded_ns);
    sum->paused_ns = saturating_add(sum->paused_ns, from->paused_ns);
    sum->exact &= from->exact;
    for (size_t index = 0; index < WINDOW_COUNT; index++) {
        const struct window *window = &from->windows[index];
        struct window *worst = &sum->windows[index];
        if (window->known && (!worst->known || window->paused_ns > worst->paused_ns)) {
            *worst = *window;
            into->worst_parts[index] = part;
        }
    }
}

static void add_survivors(struct heap *into, const struct heap *from, const uint32_t *sites) {
    into->survived_bytes = figure_add(into->survived_bytes, from->survived_bytes);
    into->promoted_bytes = figure_add(into->promoted_bytes, from->promoted_bytes);
    g_array_set_size(into->survivors, into->profile->sites->len);
    for (guint index = 0; index < from->survivors->len; index++) {
        weight_add(&g_array_index(into->survivors, struct weight, sites[index]),
                   g_array_index(from->survivors, struct weight, index));
    }
}

static void add_totals(struct combination *combination, const struct summary *from) {
    struct phases_left_out *left_out = &combination->left_out;
    left_out->unbalanced += from->left_out.unbalanced;
    left_out->cut += from->left_out.cut;
    left_out->too_deep += from->left_out.too_deep;
    left_out->unfinished += from->left_out.unfinished;
    struct usage *allocated = &combination->allocated;
    allocated->bytes = figure_add(allocated->bytes, from->allocated.bytes);
    allocated->blocks = figure_add(allocated->blocks, from->allocated.blocks);

    struct summary *into = combination->summary;
    into->duration_ns = MAX(into->duration_ns, from->duration_ns);
    for (guint index = 0; index < from->labels->len; index++) {
        const char *label = from->labels->pdata[index];
        string_set_add(into->label_set, label, strlen(label));
    }
    const uint64_t unlisted = into->phases.outside_tree + into->collections.ungrouped +
                              from->phases.outside_tree + from->collections.ungrouped;
    folds_add(into, from);
    combination->overflows_lists |=
        into->phases.outside_tree + into->collections.ungrouped > unlisted;
}

void combination_add(struct combination *combination, const struct summary *summary,
                     const char *path, GPtrArray *warnings) {
    struct trace *trace = combination->trace;
    struct trace_part part = part_of(summary, path);
    part.first_thread = trace->threads->len;
    part.warnings = warnings;
    fact_sum_add(&combination->facts, summary->trace);
    trace_add_part(trace, part);
    notice_copy(combination, summary, &part);
    remarks_add(&combination->warnings, warnings, part.path);
    remarks_add(&combination->notes, summary->trace->notes, part.path);
    note_overwriting(combination, summary->trace, part.path);
    coverage_add(&combination->coverage, summary, &part);

    findings_merge(&combination->summary->findings, &summary->findings, part.path);
    add_totals(combination, summary);
    g_autofree uint32_t *sites = profile_sum_add(&combination->profiles, &summary->heap);
    add_survivors(&combination->summary->heap, &summary->heap, sites);
    combination->lacks_promotion |= summary->heap.survived_bytes != FIGURE_UNKNOWN &&
                                    summary->heap.promoted_bytes == FIGURE_UNKNOWN;
    if (part.times_pauses) {
        add_pauses(combination->summary, summary, part.first_thread, sites);
        add_utilisation(combination->summary, &summary->utilisation, trace->parts->len - 1);
    }
}

/* What the finish of the summary takes from the trace. */
static void settle_trace(struct combination *combination) {
    const struct coverage *coverage = &combination->coverage;
    struct trace *trace = combination->trace;
    struct profile *profile = &trace->profile;
    profile->has_calls = coverage_is_whole(coverage, COVERED_CALLS);
    profile->has_allocated_bytes = coverage_is_whole(coverage, COVERED_SITE_BYTES);
    profile->has_allocated_blocks = coverage_is_whole(coverage, COVERED_SITE_BLOCKS);
    profile->follows_blocks = coverage_is_whole(coverage, COVERED_LIVE_BYTES);
    profile->peak_ns = FIGURE_UNKNOWN;
    if (!coverage_is_whole(coverage, COVERED_CODE)) {
        g_array_set_size(profile->code_objects, 0);
    }
    if (combination->facts.buckets_differ || !coverage_is_whole(coverage, COVERED_SIZES)) {
        g_array_set_size(trace->size_buckets, 0);
    }
}

static void withhold_partial_figures(struct summary *summary, const struct coverage *coverage) {
    struct collections *collections = &summary->collections;
    struct heap *heap = &summary->heap;
    uint64_t *const figures[COVERED_COUNT][2] = {
        [COVERED_HEAP_SIZE] = {&collections->max_heap_bytes, &collections->last_heap_bytes},
        [COVERED_LIVE_SIZE] = {&collections->max_live_bytes, &collections->last_live_bytes},
        [COVERED_COLLECTED] = {&collections->allocated_bytes},
        [COVERED_PROMOTED] = {&collections->promoted_bytes},
        [COVERED_COPIED] = {&collections->copied_bytes},
        [COVERED_ALLOCATED_BYTES] = {&summary->allocated.bytes},
        [COVERED_ALLOCATIONS] = {&summary->allocated.blocks},
        [COVERED_LIVE_BLOCKS] = {&heap->at_peak.blocks, &heap->at_end.blocks},
        [COVERED_SURVIVORS] = {&heap->survived_bytes, &heap->promoted_bytes},
        [COVERED_SHORT_LIVED] = {&heap->short_lived},
    };
    for (enum covered_figure figure = 0; figure < COVERED_COUNT; figure++) {
        for (size_t each = 0; each < 2; each++) {
            if (figures[figure][each] && !coverage_is_whole(coverage, figure)) {
                *figures[figure][each] = FIGURE_UNKNOWN;
            }
        }
    }
    if (collections->allocated_bytes == FIGURE_UNKNOWN) {
        collections->allocation = (struct flow){0};
    }
    if (collections->promoted_bytes == FIGURE_UNKNOWN) {
        collections->promotion = (struct flow){0};
    }
}

static void write_warnings(const struct combination *combination) {
    struct trace *trace = combination->trace;
    remarks_write(&combination->warnings, G_MAXUINT, trace->warnings);
    remarks_write(&combination->notes, G_MAXUINT, trace->notes);
    if (trace->parts) {
        strays_warn_of_leftovers(trace);
    }
    trace->uneven = coverage_warn(&combination->coverage, combination->summary, trace);
    if (combination->facts.buckets_differ) {
        trace_warn_about(trace, SCOPE_NONE,
                         "Allocations by size are left out, because the traces' buckets differ.");
    }
    if (combination->overflows_lists) {
        trace_warn_about(trace, SCOPE_NONE,
                         "Together the traces have too many different phases or reasons, so some "
                         "are only in the totals.");
    }
}

struct summary *combination_finish(struct combination *combination) {
    struct summary *summary = combination->summary;
    coverage_finish(&combination->coverage);
    settle_trace(combination);
    folds_prepare_finish(summary);
    summary_finish(summary);
    /* Only now, because the summary's rows hold the counters already. */
    fact_sum_finish(&combination->facts);
    summary->left_out = combination->left_out;
    summary->allocated = combination->allocated;
    summary->heap.end_ns = FIGURE_UNKNOWN;
    withhold_partial_figures(summary, &combination->coverage);
    if (combination->lacks_promotion) {
        summary->heap.promoted_bytes = FIGURE_UNKNOWN;
    }
    write_warnings(combination);

    fact_sum_clear(&combination->facts);
    profile_sum_clear(&combination->profiles);
    coverage_clear(&combination->coverage);
    remarks_clear(&combination->warnings);
    remarks_clear(&combination->notes);
    g_hash_table_unref(combination->runs);
    g_free(combination);
    return summary;
}
