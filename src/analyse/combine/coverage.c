#include "analyse/combine/coverage.h"

#include "analyse/string_set.h"

/* A figure that another implies is not mentioned if that one is withheld too. */
static const struct {
    const char *name;
    enum covered_figure implied_by;
} figures[COVERED_COUNT] = {
    [COVERED_HEAP_SIZE] = {"the heap's size", COVERED_COUNT},
    [COVERED_LIVE_SIZE] = {"live bytes after collections", COVERED_COUNT},
    [COVERED_COLLECTED] = {"bytes allocated between collections", COVERED_ALLOCATED_BYTES},
    [COVERED_PROMOTED] = {"promoted bytes", COVERED_COUNT},
    [COVERED_COPIED] = {"copied bytes", COVERED_COUNT},
    [COVERED_ALLOCATED_BYTES] = {"allocated bytes", COVERED_COUNT},
    [COVERED_ALLOCATIONS] = {"the number of allocations", COVERED_COUNT},
    [COVERED_SIZES] = {"allocations by size", COVERED_COUNT},
    [COVERED_SITE_BYTES] = {"allocation sites", COVERED_COUNT},
    [COVERED_SITE_BLOCKS] = {"allocations by site", COVERED_SITE_BYTES},
    [COVERED_LIVE_BYTES] = {"live memory at the peak and the end", COVERED_COUNT},
    [COVERED_LIVE_BLOCKS] = {"the number of live blocks", COVERED_LIVE_BYTES},
    [COVERED_SURVIVORS] = {"survivors", COVERED_COUNT},
    [COVERED_SHORT_LIVED] = {"short-lived blocks", COVERED_SITE_BYTES},
    [COVERED_CALLS] = {"calls", COVERED_COUNT},
    [COVERED_CODE] = {"code objects", COVERED_COUNT},
};

struct blank {
    const char *path;
    uint64_t pid;
    uint64_t forked_from; /* or 0 */
    bool follows_blocks;
    unsigned lacking; /* a bit for each figure */
};

void coverage_init(struct coverage *coverage) {
    *coverage = (struct coverage){
        .blanks = g_array_new(false, false, sizeof(struct blank)),
        .profiled = g_hash_table_new(NULL, NULL),
        .parents = g_hash_table_new(NULL, NULL),
        .counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    remarks_init(&coverage->kinds_off);
}

void coverage_clear(struct coverage *coverage) {
    remarks_clear(&coverage->kinds_off);
    g_array_unref(coverage->blanks);
    g_hash_table_unref(coverage->profiled);
    g_hash_table_unref(coverage->parents);
    g_hash_table_unref(coverage->counters);
}

static unsigned traces_with_counter(const struct coverage *coverage, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(coverage->counters, name));
}

/* A gauge that is declared and never set has no row, yet hides nothing. */
static void add_counters(struct coverage *coverage, const struct summary *summary) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint index = 0; index < summary->counters.rows->len; index++) {
        const struct counter_row *row = summary->counters.rows->pdata[index];
        g_hash_table_add(names, (char *)row->name);
    }
    for (guint index = 0; index < summary->trace->types->len; index++) {
        const struct record_type *type = summary->trace->types->pdata[index];
        if (g_str_equal(type->kind, "gauge")) {
            g_hash_table_add(names, type->name);
        }
    }
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(names, NULL);
    for (const char **name = list; *name; name++) {
        g_hash_table_insert(coverage->counters, g_strdup(*name),
                            GUINT_TO_POINTER(traces_with_counter(coverage, *name) + 1));
    }
}

static void add_lacking(struct coverage *coverage, unsigned lacking, const char *path) {
    for (size_t figure = 0; figure < COVERED_COUNT; figure++) {
        if (lacking >> figure & 1) {
            short_list_add(&coverage->lacking[figure], path);
        }
    }
}

static void add_what_was_recorded(struct coverage *coverage, const struct summary *summary,
                                  const struct trace_part *part) {
    if (!part->times_pauses) {
        short_list_add(&coverage->without_pauses, part->path);
    }
    const GPtrArray *kinds = summary->events.kinds_off;
    for (guint index = 0; index < kinds->len; index++) {
        g_autofree char *sentence = g_strdup_printf(
            "Unlike in other traces, the kind %s was off for some or all of the run.",
            (const char *)kinds->pdata[index]);
        remarks_add_one(&coverage->kinds_off, sentence, part->path);
    }
    add_counters(coverage, summary);
}

void coverage_add(struct coverage *coverage, const struct summary *summary,
                  const struct trace_part *part) {
    const struct collections *collections = &summary->collections;
    const struct heap *heap = &summary->heap;
    struct snapshot peak;
    struct snapshot end;
    const bool has_live =
        heap_moment(heap, MOMENT_PEAK, &peak) && heap_moment(heap, MOMENT_END, &end);
    const uint64_t values[COVERED_COUNT] = {
        [COVERED_HEAP_SIZE] = collections->max_heap_bytes,
        [COVERED_LIVE_SIZE] = collections->max_live_bytes,
        [COVERED_COLLECTED] = collections->allocated_bytes,
        [COVERED_PROMOTED] = collections->promoted_bytes,
        [COVERED_COPIED] = collections->copied_bytes,
        [COVERED_ALLOCATED_BYTES] = summary->allocated.bytes,
        [COVERED_ALLOCATIONS] = summary->allocated.blocks,
        [COVERED_SIZES] = summary->sized_allocations ? 0 : FIGURE_UNKNOWN,
        [COVERED_SITE_BYTES] = heap->allocated.bytes,
        [COVERED_SITE_BLOCKS] = heap->allocated.blocks,
        [COVERED_LIVE_BYTES] = has_live ? 0 : FIGURE_UNKNOWN,
        [COVERED_LIVE_BLOCKS] = has_live ? MAX(peak.live.blocks, end.live.blocks) : FIGURE_UNKNOWN,
        [COVERED_SURVIVORS] = heap->survived_bytes,
        [COVERED_SHORT_LIVED] = heap->short_lived,
        [COVERED_CALLS] = heap->calls,
        [COVERED_CODE] = heap->profile->code_objects->len ? 0 : FIGURE_UNKNOWN,
    };
    /* A collector that never ran, or only as it started with nothing to collect, adds nothing to
       figures over collections, and hides nothing. */
    const bool never_ran = collections->count ? !collections->allocated_bytes : !part->pause_count;
    const bool idle = part->times_pauses && never_ran;
    bool is_blank = never_ran;
    unsigned lacking = 0;
    for (size_t figure = 0; figure < COVERED_COUNT; figure++) {
        const bool over_collections =
            figure <= COVERED_ALLOCATED_BYTES || figure == COVERED_SURVIVORS;
        if (values[figure] != FIGURE_UNKNOWN) {
            coverage->given[figure] = true;
        } else if (!idle || !over_collections) {
            lacking |= 1u << figure;
        }
        is_blank &=
            values[figure] == FIGURE_UNKNOWN || !values[figure] || figure == COVERED_HEAP_SIZE;
    }
    const struct trace *trace = summary->trace;
    const uint64_t forked_from = trace->forked ? trace->parent_pid : 0;
    if (is_blank && !summary->sized_allocations) {
        const struct blank blank = {part->path, trace->pid, forked_from,
                                    heap->profile->follows_blocks, lacking};
        g_array_append_val(coverage->blanks, blank);
    } else {
        add_lacking(coverage, lacking, part->path);
    }
    if (heap->allocated.bytes != FIGURE_UNKNOWN) {
        g_hash_table_add(coverage->profiled, GSIZE_TO_POINTER(trace->pid));
        g_hash_table_add(coverage->parents, GSIZE_TO_POINTER(forked_from));
    }
    /* A table of blocks starts empty in a child, but a walk of its heap finds the parent's too. */
    if (has_live && trace->forked && !heap->profile->follows_blocks) {
        short_list_add(&coverage->heirs, part->path);
    }
    add_what_was_recorded(coverage, summary, part);
}

static bool has_pid(GHashTable *pids, uint64_t pid) {
    return pid && g_hash_table_contains(pids, GSIZE_TO_POINTER(pid));
}

/* A fork runs the same code, so it would have shown an allocation if it had made one. */
void coverage_finish(struct coverage *coverage) {
    for (guint index = 0; index < coverage->blanks->len; index++) {
        const struct blank *blank = &g_array_index(coverage->blanks, struct blank, index);
        if (!blank->follows_blocks && !has_pid(coverage->parents, blank->pid) &&
            !has_pid(coverage->parents, blank->forked_from) &&
            !has_pid(coverage->profiled, blank->forked_from)) {
            add_lacking(coverage, blank->lacking, blank->path);
        }
    }
}

bool coverage_is_whole(const struct coverage *coverage, enum covered_figure figure) {
    return coverage->given[figure] && !coverage->lacking[figure].count &&
           !(figure == COVERED_LIVE_BYTES && coverage->heirs.count);
}

static bool is_partial(const struct coverage *coverage, size_t figure) {
    return figure < COVERED_COUNT && coverage->given[figure] && coverage->lacking[figure].count;
}

static bool lack_alike(const struct coverage *coverage, size_t left, size_t right) {
    const struct short_list *lists = coverage->lacking;
    return lists[left].count == lists[right].count &&
           memcmp(lists[left].names, lists[right].names, sizeof lists->names) == 0;
}

static void warn_of_withheld(const struct coverage *coverage, struct trace *trace) {
    bool pending[COVERED_COUNT];
    for (size_t figure = 0; figure < COVERED_COUNT; figure++) {
        pending[figure] =
            is_partial(coverage, figure) && !is_partial(coverage, figures[figure].implied_by);
    }
    for (size_t first = 0; first < COVERED_COUNT; first++) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t figure = COVERED_COUNT; pending[first] && figure-- > first;) {
            if (pending[figure] && lack_alike(coverage, first, figure)) {
                g_string_prepend(names, names->len ? ", " : "");
                g_string_prepend(names, figures[figure].name);
                pending[figure] = false;
            }
        }
        if (names->len) {
            g_autofree char *files = short_list_text(&coverage->lacking[first]);
            trace_warn_about(trace, SCOPE_NONE, "Left out, because %s cannot give them: %s.", files,
                             names->str);
        }
    }
    if (coverage->heirs.count) {
        g_autofree char *files = short_list_text(&coverage->heirs);
        trace_warn_about(
            trace, SCOPE_NONE,
            "Live memory is not added up, because the snapshots of %s include what was "
            "inherited at a fork. Each trace has its own peak.",
            files);
    }
}

static void warn_of_counters(const struct coverage *coverage, const GPtrArray *rows,
                             struct trace *trace) {
    struct short_list partial = {0};
    trace->uneven_counters = string_set_new();
    for (guint index = 0; index < rows->len; index++) {
        const struct counter_row *row = rows->pdata[index];
        if (traces_with_counter(coverage, row->name) < trace->parts->len) {
            short_list_add(&partial, row->name);
            g_hash_table_add(trace->uneven_counters, g_strdup(row->name));
        }
    }
    if (partial.count) {
        g_autofree char *names = short_list_text(&partial);
        trace_warn_about(trace, SCOPE_NONE,
                         "Some counters are in only some of the traces, and cover only those: %s.",
                         names);
    }
}

bool coverage_warn(const struct coverage *coverage, const struct summary *summary,
                   struct trace *trace) {
    warn_of_withheld(coverage, trace);
    const guint before = trace->warnings->len;
    if (coverage->without_pauses.count && summary_times_pauses(summary)) {
        g_autofree char *files = short_list_text(&coverage->without_pauses);
        trace_warn_about(
            trace, SCOPE_PAUSES,
            "Pauses, the collector's share and utilisation do not cover %s, where pauses "
            "were not recorded.",
            files);
    }
    if (trace->parts) {
        remarks_write(&coverage->kinds_off, trace->parts->len - 1, trace->warnings);
        warn_of_counters(coverage, summary->counters.rows, trace);
    }
    return trace->warnings->len > before;
}
