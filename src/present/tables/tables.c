#include "present/tables/tables.h"

#include "present/tables/counter_rows.h"
#include "present/tables/event_rows.h"
#include "present/tables/phase_rows.h"
#include "present/tables/site_rows.h"
#include "present/units.h"
#include "present/warnings.h"

struct tables {
    struct rows rows;
    struct event_rows *events;
    struct counter_rows *counters;
    struct phase_rows *phases;
    uint64_t collections;
    uint64_t snapshots;
    bool unknown_site_used;
};

struct tables *tables_new(struct table_sink *sink, GHashTable *wanted) {
    struct tables *tables = g_new0(struct tables, 1);
    struct rows *rows = &tables->rows;
    *rows = (struct rows){
        .sink = sink, .wanted = wanted, .scratch = g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t index = 0; index < FIXED_TABLE_COUNT; index++) {
        rows->fixed[index] = fixed_tables[index];
        rows->fixed[index].index = index;
        rows->fixed[index].wanted = rows_want(rows, fixed_tables[index].name);
        sink->define(sink, &rows->fixed[index]);
    }
    tables->events = event_rows_new(rows);
    tables->counters = counter_rows_new(rows);
    return tables;
}

void tables_free(struct tables *tables) {
    event_rows_free(tables->events);
    counter_rows_free(tables->counters);
    g_clear_pointer(&tables->phases, phase_rows_free);
    g_ptr_array_unref(tables->rows.scratch);
    g_free(tables);
}

static bool wants_call_tree(const struct rows *rows) {
    return rows->fixed[TABLE_SITES].wanted || rows->fixed[TABLE_STACKS].wanted ||
           rows->fixed[TABLE_CALLS].wanted;
}

bool tables_need_events(const struct tables *tables) {
    return tables->rows.fixed[TABLE_EVENT_TYPES].wanted;
}

bool tables_need_symbols(const struct tables *tables) {
    const struct rows *rows = &tables->rows;
    return wants_call_tree(rows) || rows->fixed[TABLE_CODE_OBJECTS].wanted ||
           rows->fixed[TABLE_WARNINGS].wanted;
}

void tables_start(struct tables *tables, const struct trace *trace) {
    tables->rows.trace = trace;
    tables->phases = phase_rows_new(&tables->rows);
}

static void add_collection(struct tables *tables, const struct record *record) {
    struct rows *rows = &tables->rows;
    const union value *values = record->values;
    if (record->time_ns < rows->trace->pauses_from_ns) {
        return;
    }
    tables->collections++;
    ADD_ROW(
        rows, TABLE_COLLECTIONS, cell_unsigned(tables->collections), cell_unsigned(record->time_ns),
        rows_thread(rows, record->thread), rows_text(rows, values[COLLECTION_REASON].text),
        cell_figure(values[COLLECTION_GENERATION].number),
        cell_figure(values[COLLECTION_HEAP].number), cell_figure(values[COLLECTION_LIVE].number),
        cell_figure(values[COLLECTION_ALLOCATED].number),
        cell_figure(values[COLLECTION_COPIED].number),
        cell_figure(values[COLLECTION_PROMOTED].number));
}

static void add_snapshot(struct tables *tables, const struct record *record) {
    struct rows *rows = &tables->rows;
    const union value *values = record->values;
    const struct cell id = cell_unsigned(++tables->snapshots);
    const uint64_t blocks = values[SNAPSHOT_BLOCKS].number;
    ADD_ROW(rows, TABLE_SNAPSHOTS, id, cell_unsigned(record->time_ns),
            rows_text(rows, values[SNAPSHOT_LABEL].text),
            cell_figure(values[SNAPSHOT_BYTES].number), cell_figure(blocks));
    const GArray *parts = values[SNAPSHOT_ROWS].rows;
    for (guint index = 0; index < parts->len; index++) {
        const struct site_row *part = &g_array_index(parts, struct site_row, index);
        tables->unknown_site_used |= !part->site;
        ADD_ROW(rows, TABLE_SNAPSHOT_ROWS, id, cell_unsigned(part->site),
                cell_unsigned(part->bytes), cell_if(blocks != FIGURE_UNKNOWN, part->blocks));
    }
}

static void add_survivors(struct tables *tables, const struct record *record) {
    struct rows *rows = &tables->rows;
    const GArray *parts = record->values[SURVIVORS_ROWS].rows;
    for (guint index = 0; index < parts->len; index++) {
        const struct site_row *part = &g_array_index(parts, struct site_row, index);
        tables->unknown_site_used |= !part->site;
        ADD_ROW(rows, TABLE_SURVIVORS, cell_unsigned(record->time_ns),
                rows_thread(rows, record->thread), cell_unsigned(part->site),
                cell_unsigned(part->bytes), cell_unsigned(part->promoted_bytes));
    }
}

static void add_record(struct tables *tables, const struct record *record) {
    struct rows *rows = &tables->rows;
    const struct cell time = cell_unsigned(record->time_ns);
    switch (record->role) {
    case ROLE_LABEL:
        event_rows_add(tables->events, record);
        ADD_ROW(rows, TABLE_LABELS, time, cell_address(record->values[0].number),
                rows_text(rows, record->values[1].text));
        break;
    case ROLE_GAUGE:
    case ROLE_COUNTER:
        counter_rows_add(tables->counters, record);
        break;
    case ROLE_COLLECTION:
        add_collection(tables, record);
        break;
    case ROLE_SNAPSHOT:
        add_snapshot(tables, record);
        break;
    case ROLE_SURVIVORS:
        add_survivors(tables, record);
        break;
    case ROLE_MARK:
        ADD_ROW(rows, TABLE_MARKS, time, rows_thread(rows, record->thread),
                rows_text(rows, record->values[0].text));
        break;
    case ROLE_GAP:
        ADD_ROW(rows, TABLE_GAPS, time, rows_thread(rows, record->thread));
        G_GNUC_FALLTHROUGH;
    default:
        phase_rows_add(tables->phases, record);
    }
}

void tables_add(struct tables *tables, const struct record *batch, size_t count) {
    for (const struct record *record = batch; record < batch + count; record++) {
        if (record->role == ROLE_EVENT) {
            event_rows_add(tables->events, record);
        } else {
            add_record(tables, record);
        }
    }
}

/* Other tables name a thread by its id, so threads that had the same one share a row. */
static void add_threads(struct rows *rows) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_int64_hash, g_int64_equal);
    const guint count = rows->trace->threads->len;
    for (guint index = 0; index < count; index++) {
        struct thread *thread = trace_thread(rows->trace, index);
        if (thread->name || !g_hash_table_contains(names, &thread->id)) {
            g_hash_table_insert(names, &thread->id, thread->name);
        }
    }
    for (guint index = 0; index < count; index++) {
        const struct thread *thread = trace_thread(rows->trace, index);
        const char *name = g_hash_table_lookup(names, &thread->id);
        if (g_hash_table_remove(names, &thread->id)) {
            ADD_ROW(rows, TABLE_THREADS, cell_unsigned(thread->id), rows_string(rows, name));
        }
    }
}

static void add_facts(struct rows *rows, const struct summary *summary) {
    const struct trace *trace = rows->trace;
    double share = 0;
    const bool has_share = summary_collector_share(summary, &share);
    struct snapshot peak;
    const bool has_peak = heap_moment(&summary->heap, MOMENT_PEAK, &peak);
    ADD_ROW(rows, TABLE_TRACE, rows_string(rows, trace->format), rows_string(rows, trace->program),
            cell_if(trace->pid, trace->pid), cell_if(summary->duration_ns, summary->duration_ns),
            cell_unsigned(trace->complete), cell_figure(trace->lost_events),
            cell_unsigned(trace->profile.estimated), has_share ? cell_real(share) : NULL_CELL,
            cell_figure(summary->allocated.blocks), cell_figure(summary->allocated.bytes),
            cell_if(has_peak, peak.live.bytes), cell_figure(summary->collections.max_live_bytes));
    for (guint index = 0; index < trace->labels->len; index++) {
        ADD_ROW(rows, TABLE_LABELS, NULL_CELL, NULL_CELL,
                rows_string(rows, trace->labels->pdata[index]));
    }
}

/* A report has a section for these. Here, missing rows would look like things that never were. */
static void warn_of_missing_rows(GPtrArray *warnings, const struct summary *summary) {
    const struct trace *trace = summary->trace;
    if (trace->flight && trace->overwritten) {
        g_ptr_array_add(warnings, g_strdup("Flight mode overwrote the oldest records, so the "
                                           "tables hold only the newest."));
    }
    if (summary->recording.paused_ns) {
        g_ptr_array_add(warnings,
                        g_strdup_printf("Recording was paused for %s, which no table covers.",
                                        units_duration(summary->recording.paused_ns).text));
    }
    const GPtrArray *kinds = summary->events.kinds_off;
    if (kinds->len) {
        GString *sentence = g_string_new("Kinds off for some or all of the run:");
        for (guint index = 0; index < kinds->len; index++) {
            g_string_append_printf(sentence, " %s%c", (const char *)kinds->pdata[index],
                                   index + 1 < kinds->len ? ',' : '.');
        }
        g_ptr_array_add(warnings, g_string_free(sentence, false));
    }
}

static void add_sentences(struct rows *rows, const char *level, const GPtrArray *sentences) {
    for (guint index = 0; index < sentences->len; index++) {
        ADD_ROW(rows, TABLE_WARNINGS, cell_string(level),
                rows_string(rows, sentences->pdata[index]));
    }
}

GPtrArray *tables_finish(struct tables *tables, const struct summary *summary) {
    struct rows *rows = &tables->rows;
    phase_rows_finish(tables->phases);
    event_rows_finish(tables->events);
    counter_rows_finish(tables->counters, summary);
    if (wants_call_tree(rows)) {
        site_rows_add(rows, &summary->heap, tables->unknown_site_used);
    }
    add_threads(rows);
    add_facts(rows, summary);
    GPtrArray *warnings = warnings_of_summary(summary);
    warn_of_missing_rows(warnings, summary);
    add_sentences(rows, "warning", warnings);
    add_sentences(rows, "note", rows->trace->notes);
    return warnings;
}
