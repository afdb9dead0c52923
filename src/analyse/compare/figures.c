#include "analyse/compare/figures.h"

#include "analyse/compare/doubts.h"
#include "model/figure.h"

#include <inttypes.h>
#include <math.h>

/* The bounds that distribution.h and utilisation.h give. */
#define PERCENTILE_ERROR 0.004L
#define SHARE_ERROR 0.001L

struct gathering {
    struct figures *figures;
    const struct summary *summary;
    struct section_figures *section;
};

const char *figures_string(struct figures *figures, const char *text) {
    return text ? g_string_chunk_insert_const(figures->strings, text) : NULL;
}

static void describe(struct gathering *gathering, enum unit unit, enum sense sense,
                     unsigned scope) {
    const struct summary *summary = gathering->summary;
    gathering->section->blank =
        (struct figure){.unit = unit,
                        .sense = sense,
                        .doubt = doubt_of(summary, scope),
                        .sampled = scope & SCOPE_MEMORY && summary->trace->profile.estimated,
                        .rough = unit == UNIT_NANOSECONDS && summary->trace->guesses_tick_rate};
}

static void begin_section(struct gathering *gathering, enum section section, enum unit unit,
                          enum sense sense, unsigned scope) {
    gathering->section = &gathering->figures->sections[section];
    describe(gathering, unit, sense, scope);
}

static struct figure *add(struct gathering *gathering, const char *name, const char *label,
                          long double value) {
    struct figure *figure = g_memdup2(&gathering->section->blank, sizeof *figure);
    figure->name = figures_string(gathering->figures, name);
    figure->label = label ? label : figure->name;
    figure->value = value;
    g_hash_table_insert(gathering->section->by_name, (char *)figure->name, figure);
    return figure;
}

static void add_known(struct gathering *gathering, const char *name, const char *label,
                      uint64_t value) {
    if (value != FIGURE_UNKNOWN) {
        add(gathering, name, label, value);
    }
}

static void add_pauses(struct gathering *gathering) {
    static const struct {
        const char *name;
        const char *label;
        unsigned per_mille;
    } percentiles[] = {
        {"p50_ns", "p50 pause", 500}, {"p90_ns", "p90 pause", 900}, {"p99_ns", "p99 pause", 990}};
    const struct summary *summary = gathering->summary;
    const struct distribution *durations = &summary->pauses.all.durations;
    begin_section(gathering, SECTION_PAUSES, UNIT_NANOSECONDS, SENSE_WORSE, SCOPE_PAUSES);
    add(gathering, "total_ns", "total time", durations->total);
    add(gathering, "max_ns", "longest pause", durations->max);
    for (size_t index = 0; index < G_N_ELEMENTS(percentiles); index++) {
        const long double value = distribution_percentile(durations, percentiles[index].per_mille);
        add(gathering, percentiles[index].name, percentiles[index].label, value)->error =
            distribution_is_exact(durations) ? 0 : value * PERCENTILE_ERROR;
    }
    describe(gathering, UNIT_COUNT, SENSE_NEUTRAL, SCOPE_PAUSES);
    add(gathering, "count", "pauses", durations->count);
    double share = 0;
    if (summary_collector_share(summary, &share)) {
        describe(gathering, UNIT_FRACTION, SENSE_WORSE, SCOPE_PAUSES);
        add(gathering, "collector_share", "collector share", share)->error =
            summary->utilisation.exact ? 0 : SHARE_ERROR;
    }
    begin_section(gathering, SECTION_MMU, UNIT_FRACTION, SENSE_BETTER, SCOPE_PAUSES);
    const struct window *windows = summary->utilisation.windows;
    for (size_t index = 0; index < WINDOW_COUNT && windows[index].known; index++) {
        g_autofree char *width = g_strdup_printf("%" PRIu64, windows[index].width_ns);
        add(gathering, width, NULL, window_utilisation(&windows[index]));
    }
}

static void add_phases(struct gathering *gathering, enum section section) {
    const bool counts = section == SECTION_PHASE_COUNTS;
    begin_section(gathering, section, counts ? UNIT_COUNT : UNIT_NANOSECONDS,
                  counts ? SENSE_NEUTRAL : SENSE_WORSE, SCOPE_PHASES);
    const GPtrArray *rows = gathering->summary->phases.by_name.rows;
    for (guint index = 0; index < rows->len; index++) {
        const struct phase_row *row = rows->pdata[index];
        if (row->times.count) {
            add(gathering, row->name, NULL, counts ? row->times.count : row->times.total_ns);
        }
    }
}

static void add_live(struct gathering *gathering) {
    const struct summary *summary = gathering->summary;
    const struct trace *trace = summary->trace;
    struct snapshot moment;
    if (heap_moment(&summary->heap, MOMENT_PEAK, &moment)) {
        add(gathering, "peak_bytes", "peak", moment.live.bytes)->error =
            trace->profile.peak_error_bytes;
    }
    if (heap_moment(&summary->heap, MOMENT_END, &moment)) {
        add(gathering, "end_bytes",
            trace->profile.follows_blocks ? "live at the end" : "last snapshot", moment.live.bytes)
            ->shortfall =
            summary_knows_end(summary) ? NULL : "no snapshot shows the heap at the end";
    }
}

/* The most that each process had alive, by its profile or after a collection, added up. One that
   never collected may have kept all that it allocated. */
static void add_joint_peak(struct gathering *gathering) {
    const struct trace *trace = gathering->summary->trace;
    uint64_t sum = FIGURE_UNKNOWN;
    unsigned scope = SCOPE_NONE;
    for (guint index = 0; index < trace->parts->len; index++) {
        const struct trace_part *part = trace_part(trace, index);
        const uint64_t most = figure_max(part->peak_bytes, part->max_live_bytes);
        sum = figure_add(sum, most == FIGURE_UNKNOWN ? part->allocated_bytes : most);
        scope |= most == part->peak_bytes ? SCOPE_MEMORY : SCOPE_MEMORY | SCOPE_COLLECTIONS;
    }
    describe(gathering, UNIT_BYTES, SENSE_WORSE, scope);
    add(gathering, "peak_bytes", "sum of peaks", sum)->error = trace->profile.peak_error_bytes;
}

static void add_largest_peak(struct gathering *gathering) {
    const struct trace *trace = gathering->summary->trace;
    uint64_t largest = FIGURE_UNKNOWN;
    for (guint index = 0; index < trace->parts->len; index++) {
        largest = figure_max(largest, trace_part(trace, index)->peak_bytes);
    }
    add_known(gathering, "largest_peak_bytes", "largest peak", largest);
}

static void add_totals(struct gathering *gathering) {
    const struct summary *summary = gathering->summary;
    const struct collections *collections = &summary->collections;
    const struct heap *heap = &summary->heap;
    begin_section(gathering, SECTION_TOTALS, UNIT_NANOSECONDS, SENSE_WORSE, SCOPE_DURATION);
    if (summary->duration_ns) {
        add(gathering, "duration_ns", "duration", summary->duration_ns);
    }
    describe(gathering, UNIT_COUNT, SENSE_NEUTRAL, SCOPE_COLLECTIONS);
    if (collections->count) {
        add(gathering, "collections", NULL, collections->count);
    }
    describe(gathering, UNIT_BYTES, SENSE_WORSE, SCOPE_COLLECTIONS);
    add_known(gathering, "max_heap_bytes", "largest heap", collections->max_heap_bytes);
    add_known(gathering, "max_live_bytes", "most live after a GC", collections->max_live_bytes);
    add_known(gathering, "promoted_bytes", "promoted", collections->promoted_bytes);
    add_known(gathering, "copied_bytes", "copied", collections->copied_bytes);
    const bool by_site = heap->allocated.bytes != FIGURE_UNKNOWN;
    describe(gathering, UNIT_BYTES, SENSE_WORSE, by_site ? SCOPE_MEMORY : SCOPE_COLLECTIONS);
    if (!by_site && summary->trace->allocated_bytes == FIGURE_UNKNOWN) {
        gathering->section->blank.shortfall = "it stops at the last collection";
    }
    add_known(gathering, "allocated_bytes", "allocated", summary->allocated.bytes);
    describe(gathering, UNIT_COUNT, SENSE_WORSE,
             heap->allocated.blocks == FIGURE_UNKNOWN ? SCOPE_COUNTERS : SCOPE_MEMORY);
    add_known(gathering, "allocations", NULL, summary->allocated.blocks);
    describe(gathering, UNIT_BYTES, SENSE_WORSE, SCOPE_MEMORY);
    add_known(gathering, "survived_bytes", "survived", heap->survived_bytes);
    add_live(gathering);
    gathering->figures->memory_doubt = gathering->section->blank.doubt;
    if (summary->trace->parts) {
        add_largest_peak(gathering);
    }
    if (summary->trace->parts && (collections->max_live_bytes != FIGURE_UNKNOWN ||
                                  figures_find(gathering->figures, SECTION_TOTALS, "peak_bytes"))) {
        add_joint_peak(gathering);
    }
}

static void add_part(struct gathering *gathering, const char *name, const char *part,
                     long double value) {
    g_autofree char *whole = g_strconcat(name, ".", part, NULL);
    if (isfinite((double)value)) {
        add(gathering, whole, NULL, value);
    }
}

/* Rows are sorted, so a counter whose own name is "a.max" replaces that part of the gauge "a". */
static void add_counters(struct gathering *gathering) {
    const struct summary *summary = gathering->summary;
    begin_section(gathering, SECTION_COUNTERS, UNIT_COUNT, SENSE_NEUTRAL, SCOPE_COUNTERS);
    const struct figure counter = gathering->section->blank;
    describe(gathering, UNIT_NUMBER, SENSE_NEUTRAL, SCOPE_GAUGES);
    const struct figure gauge = gathering->section->blank;
    struct figure *blank = &gathering->section->blank;
    GHashTable *uneven = summary->trace->uneven_counters;
    for (guint index = 0; index < summary->counters.rows->len; index++) {
        const struct counter_row *row = summary->counters.rows->pdata[index];
        *blank = row->samples ? gauge : counter;
        if (uneven && g_hash_table_contains(uneven, row->name) && !blank->doubt) {
            blank->doubt = "only some of the traces have it";
        }
        if (row->samples) {
            blank->unit = row->unit == FIELD_BYTES         ? UNIT_BYTES
                          : row->unit == FIELD_NANOSECONDS ? UNIT_NANOSECONDS
                                                           : UNIT_NUMBER;
            add_part(gathering, row->name, "max", row->max);
            add_part(gathering, row->name, "mean", row->sum / row->samples);
            add_part(gathering, row->name, "sum", row->sum);
            continue;
        }
        add(gathering, row->name, NULL, row->sum);
        if (row->has_count) {
            add_part(gathering, row->name, "count", row->count);
        }
    }
}

static void add_events(struct gathering *gathering) {
    begin_section(gathering, SECTION_EVENTS, UNIT_COUNT, SENSE_NEUTRAL, SCOPE_EVENTS);
    const GPtrArray *rows = gathering->summary->events.by_name.rows;
    for (guint index = 0; index < rows->len; index++) {
        const struct event_row *row = rows->pdata[index];
        add(gathering, row->name, NULL, row->count);
    }
}

/* Phases and events that never happened have no row. A run with none at all cannot tell. */
static void mark_exhaustive(struct section_figures *section) {
    section->exhaustive = g_hash_table_size(section->by_name) > 0;
}

struct figures *figures_new(const struct summary *summary, const char *path) {
    const struct trace *trace = summary->trace;
    struct figures *figures = g_new0(struct figures, 1);
    figures->strings = g_string_chunk_new(4096);
    figures->path = figures_string(figures, path);
    figures->format = figures_string(figures, trace->format);
    figures->complete = trace->complete;
    figures->combined = trace->parts;
    figures->sampled = trace->profile.estimated;
    figures->warnings = g_ptr_array_new_with_free_func(g_free);
    figures->notes = g_ptr_array_new();
    for (guint index = 0; index < trace->notes->len; index++) {
        g_ptr_array_add(figures->notes,
                        (char *)figures_string(figures, trace->notes->pdata[index]));
    }
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        figures->sections[section].by_name =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        figures->sections[section].lines = g_array_new(false, false, sizeof(struct line_value));
    }
    struct gathering gathering = {figures, summary, NULL};
    if (summary->pauses.all.durations.count) {
        add_pauses(&gathering);
    }
    add_phases(&gathering, SECTION_PHASES);
    add_phases(&gathering, SECTION_PHASE_COUNTS);
    add_totals(&gathering);
    add_counters(&gathering);
    add_events(&gathering);
    mark_exhaustive(&figures->sections[SECTION_PHASES]);
    mark_exhaustive(&figures->sections[SECTION_PHASE_COUNTS]);
    mark_exhaustive(&figures->sections[SECTION_EVENTS]);
    for (enum section section = SECTION_LIVE_AT_END; section < SECTION_CALLS; section++) {
        begin_section(&gathering, section, UNIT_BYTES, SENSE_WORSE, SCOPE_MEMORY | SCOPE_SITES);
    }
    begin_section(&gathering, SECTION_CALLS, UNIT_COUNT, SENSE_NEUTRAL,
                  trace->profile.has_calls ? SCOPE_CALLS : SCOPE_COUNTERS);
    return figures;
}

void figures_free(void *pointer) {
    struct figures *figures = pointer;
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        g_hash_table_unref(figures->sections[section].by_name);
        g_array_unref(figures->sections[section].lines);
    }
    g_ptr_array_unref(figures->warnings);
    g_ptr_array_unref(figures->notes);
    g_string_chunk_free(figures->strings);
    g_free(figures);
}

const struct figure *figures_find(const struct figures *figures, enum section section,
                                  const char *name) {
    return g_hash_table_lookup(figures->sections[section].by_name, name);
}
