#include "present/heap.h"

#include "present/breakdown_text.h"
#include "present/heap_resident_text.h"
#include "present/text.h"
#include "present/warnings.h"

enum { RESIDENT_COLUMN = 4, COLUMN_COUNT = 7 };

static void add_row(struct table *table, const struct heap *heap, const char **cells) {
    for (size_t cell = RESIDENT_COLUMN; !heap->residents.largest && cell + 1 < COLUMN_COUNT;
         cell++) {
        cells[cell] = cells[cell + 1];
    }
    table_add(table, cells);
}

static void print_snapshots(const struct heap *heap, FILE *out) {
    const GArray *snapshots = heap->snapshots;
    print_heading(out, "Snapshots: %s", units_count(snapshots->len).text);
    if (!snapshots->len) {
        return;
    }
    const uint64_t largest =
        g_array_index(snapshots, struct snapshot, heap->kept[KEPT_LARGEST].number - 1).live.bytes;
    struct table *table = table_new(heap->residents.largest ? "rrrrrlL" : "rrrrlL");
    const char *live = heap->profile->counts_held ? "held" : "live";
    add_row(table, heap, (const char *[]){"number", "at", live, "blocks", "resident", "label", ""});
    for (guint index = 0; index < snapshots->len; index++) {
        const struct snapshot *snapshot = &g_array_index(snapshots, struct snapshot, index);
        g_autofree char *bar = bar_of(snapshot->live.bytes, largest);
        const struct resident *resident = heap_resident_at(&heap->residents, index + 1);
        add_row(table, heap,
                (const char *[]){units_count(index + 1).text, units_moment(snapshot->time_ns).text,
                                 units_bytes(snapshot->live.bytes).text,
                                 units_count(snapshot->live.blocks).text,
                                 units_bytes(resident ? resident->bytes : FIGURE_UNKNOWN).text,
                                 snapshot->label ? snapshot->label : "", bar});
    }
    table_finish(table, out);
}

static void print_end_of_overview(const struct heap_page *page, FILE *out) {
    const struct heap *heap = &page->summary->heap;
    struct snapshot end;
    if (heap_moment(heap, MOMENT_END, &end)) {
        g_autofree char *usage = describe_usage(end.live);
        print_heading(out, "%s %s: %s. Snapshots: %s.",
                      heap->profile->counts_held ? "Held" : "Live",
                      heap_snapshot_at(heap, MOMENT_END) ? "in the last snapshot" : "at the end",
                      usage, units_count(heap->snapshots->len).text);
    } else if (page->views->len) {
        print_heading(out, "The trace has no snapshots, so what stayed alive is unknown.");
    } else {
        print_heading(out, "The trace has no allocation sites, snapshots or counts of calls.");
    }
}

void heap_print_text(const struct heap_page *page, FILE *out) {
    const struct heap *heap = &page->summary->heap;
    g_autoptr(GPtrArray) warnings = warnings_of_heap(page->summary);
    print_title(page->summary, "", warnings, out);
    for (guint index = 0; index < page->views->len; index++) {
        print_heap_view(heap, &g_array_index(page->views, struct heap_view, index), out);
    }
    if (page->lists_snapshots) {
        print_snapshots(heap, out);
        print_resident_parts(heap, out);
    }
    if (page->overview) {
        print_largest_resident(heap, out);
        print_end_of_overview(page, out);
    }
}
