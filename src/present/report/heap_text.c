#include "present/report/sections.h"

#include "present/breakdown_text.h"
#include "present/report/rows.h"
#include "present/text.h"

enum { SITES_SHOWN = 3 };

static void print_collections(const struct collections *collections, FILE *out) {
    if (!collections->count) {
        return;
    }
    fprintf(out, "\nCollections: %s\n", units_count(collections->count).text);
    struct table *table = table_new("lrrr");
    TABLE_ADD(table, "reason", "generation", "count", "share");
    for (uint32_t index = 0; index < rows_shown(collections->groups); index++) {
        const struct collection_group *group = collections->groups->pdata[index];
        TABLE_ADD(table, group->reason ? group->reason : "-", units_count(group->generation).text,
                  units_count(group->count).text, share_of(group->count, collections->count).text);
    }
    table_finish(table, out);
    print_rest(out, collections->groups->len - rows_shown(collections->groups));
}

static void add_size(GString *lines, const char *name, uint64_t max, uint64_t last, bool is_stale) {
    if (max != FIGURE_UNKNOWN) {
        g_string_append_printf(lines, "  %-9s %9s at most", name, units_bytes(max).text);
        if (last != FIGURE_UNKNOWN) {
            g_string_append_printf(lines, ", %s %s", units_bytes(last).text,
                                   is_stale ? "when last measured" : "after the last collection");
        }
        g_string_append_c(lines, '\n');
    }
}

static void add_flow(GString *lines, const char *name, uint64_t bytes, uint64_t rate) {
    if (bytes != FIGURE_UNKNOWN) {
        g_string_append_printf(lines, "  %-9s %9s in all", name, units_bytes(bytes).text);
        if (rate != FIGURE_UNKNOWN) {
            g_string_append_printf(lines, ", at %s/s", units_bytes(rate).text);
        }
        g_string_append_c(lines, '\n');
    }
}

static void print_heap(const struct summary *summary, FILE *out) {
    const struct collections *collections = &summary->collections;
    g_autoptr(GString) lines = g_string_new(NULL);
    add_size(lines, "size", collections->max_heap_bytes, collections->last_heap_bytes, false);
    add_size(lines, "live", collections->max_live_bytes, collections->last_live_bytes,
             collections->costs.latest.time_ns < collections->costs.last_ns);
    add_flow(lines, "allocated", collections->allocated_bytes, flow_rate(&collections->allocation));
    add_flow(lines, "promoted", collections->promoted_bytes, flow_rate(&collections->promotion));
    add_flow(lines, "copied", collections->copied_bytes, FIGURE_UNKNOWN);
    if (lines->len) {
        print_heading(out, "Heap, up to the last collection");
        fputs(lines->str, out);
        if (summary->trace->profile.counts_held) {
            fputs("  Sizes are taken after collections. More may be held in between.\n", out);
        }
        if (summary->trace->parts) {
            fputs("  A size is the largest of any one trace, and a rate is for one on average.\n",
                  out);
        }
    }
}

static void print_heap_profile(const struct summary *summary, FILE *out) {
    static const enum measure_kind kinds[] = {MEASURE_ALLOCATED, MEASURE_LIVE, MEASURE_SURVIVED};
    const struct heap *heap = &summary->heap;
    const struct breakdown_plan plan = {.grouping = heap_view_natural_grouping(heap),
                                        .row_limit = SITES_SHOWN};
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++) {
        const struct measure measure = heap_view_usual_measure(heap, kinds[index]);
        if (measure_is_known(heap, measure)) {
            struct heap_view view = heap_view_make(heap, measure, plan);
            print_heap_view(heap, &view, out);
            heap_view_clear(&view);
        }
    }
}

static struct quantity bucket_limit(const struct trace *trace, uint64_t size) {
    if (!trace->sized_part) {
        return units_bytes(size);
    }
    return size == UINT64_MAX ? (struct quantity){""} : units_count(size);
}

static void print_size_buckets(const struct summary *summary, FILE *out) {
    const GArray *buckets = summary->trace->size_buckets;
    if (!summary->sized_allocations) {
        return;
    }
    const char *part = summary->trace->sized_part;
    fprintf(out, "\n%s by size%s: %s\n", part ? part : "Allocations", part ? " in words" : "",
            units_count(summary->sized_allocations).text);
    struct table *table = table_new("rrrrl");
    TABLE_ADD(table, "from", "to", "count", "share", "");
    for (uint32_t index = 0; index < buckets->len; index++) {
        const struct bin *bucket = &g_array_index(buckets, struct bin, index);
        g_autofree char *bar = bar_of(bucket->count, summary->sized_allocations);
        TABLE_ADD(table, bucket_limit(summary->trace, bucket->smallest).text,
                  bucket_limit(summary->trace, bucket->largest).text,
                  units_count(bucket->count).text,
                  share_of(bucket->count, summary->sized_allocations).text, bar);
    }
    table_finish(table, out);
}

void print_heap_sections(const struct summary *summary, FILE *out) {
    print_collections(&summary->collections, out);
    print_heap(summary, out);
    print_heap_profile(summary, out);
    print_size_buckets(summary, out);
}
