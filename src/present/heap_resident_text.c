#include "present/heap_resident_text.h"

#include "present/text.h"

static char *describe_rest(const struct resident *resident) {
    const int64_t rest = resident_rest(resident);
    return g_strconcat(rest < 0 ? "-" : "", units_bytes(magnitude(rest)).text, NULL);
}

void print_largest_resident(const struct heap *heap, FILE *out) {
    const struct heap_resident *residents = &heap->residents;
    const struct resident *resident = heap_resident_at(residents, residents->largest);
    struct snapshot snapshot;
    if (!resident || !heap_moment(heap, residents->largest, &snapshot)) {
        return;
    }
    print_heading(out, "Most resident in a snapshot (%s, %s): %s, with %s live",
                  units_count((uint64_t)residents->largest).text,
                  units_moment(snapshot.time_ns).text, units_bytes(resident->bytes).text,
                  units_bytes(snapshot.live.bytes).text);
    if (!residents->part_count) {
        return;
    }
    struct table *table = table_new("rl");
    for (uint32_t part = 0; part < residents->part_count; part++) {
        const struct record_type *type = residents->parts[part];
        TABLE_ADD(table, units_bytes(resident->parts[part]).text,
                  type->description && *type->description ? type->description : type->name);
    }
    g_autofree char *rest = describe_rest(resident);
    TABLE_ADD(table, rest,
              resident_rest(resident) < 0 ? "Counted above, but not resident"
                                          : "The rest, which is in no figure above");
    table_finish(table, out);
}

/* A name takes two lines, so that the columns fit. */
static void add_headings(struct table *table, const struct heap_resident *residents) {
    g_autoptr(GStringChunk) starts = g_string_chunk_new(128);
    const char *upper[RESIDENT_PART_LIMIT + 2] = {""};
    const char *lower[RESIDENT_PART_LIMIT + 2] = {"number"};
    for (uint32_t part = 0; part < residents->part_count; part++) {
        const char *name = residents->parts[part]->name;
        const char *gap = strrchr(name, '_');
        upper[part + 1] = g_string_chunk_insert_len(starts, name, gap ? gap - name : 0);
        lower[part + 1] = gap ? gap + 1 : name;
    }
    upper[residents->part_count + 1] = "";
    lower[residents->part_count + 1] = "rest";
    table_add(table, upper);
    table_add(table, lower);
}

static void add_row(struct table *table, const struct heap_resident *residents, guint number) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    const struct resident *resident = heap_resident_at(residents, number);
    if (!resident) {
        return;
    }
    g_ptr_array_add(cells, g_strdup(units_count(number).text));
    for (uint32_t part = 0; part < residents->part_count; part++) {
        g_ptr_array_add(cells, g_strdup(units_bytes(resident->parts[part]).text));
    }
    g_ptr_array_add(cells, describe_rest(resident));
    table_add(table, (const char *const *)cells->pdata);
}

void print_resident_parts(const struct heap *heap, FILE *out) {
    const struct heap_resident *residents = &heap->residents;
    if (!residents->largest || !residents->part_count) {
        return;
    }
    print_heading(out, "Parts of resident memory");
    g_autofree char *alignments = g_strnfill(residents->part_count + 2, 'r');
    struct table *table = table_new(alignments);
    add_headings(table, residents);
    for (guint number = 1; number <= residents->by_snapshot->len; number++) {
        add_row(table, residents, number);
    }
    table_finish(table, out);
}
