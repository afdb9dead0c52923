/* Figures by site go to the page as lists of a leaf and its bytes, and it breaks them down. */
#include "present/page/sections.h"

#include "analyse/forest.h"
#include "base/numbering.h"
#include "present/breakdown_json.h"

/* Of all the snapshots together. Each takes about 11 bytes. */
enum { CELL_LIMIT = 200 * 1000 };

/* A figure of each site. */
struct sheet {
    const char *key; /* or NULL for the live bytes at `moment` */
    int64_t moment;
    GArray *rows;  /* of struct site_row */
    bool optional; /* a snapshot that may make way for others */
    struct snapshot totals;
};

static void clear_sheet(void *sheet) { g_array_unref(((struct sheet *)sheet)->rows); }

static void add_measure(GArray *sheets, const struct heap *heap, struct measure measure,
                        const char *key) {
    if (measure_is_known(heap, measure)) {
        const struct sheet sheet = {key, measure.at, measure_rows(heap, measure), false, {0}};
        g_array_append_val(sheets, sheet);
    }
}

/* At one time, snapshots go in their order, and then come the profile's own peak and end. */
static int earliest_first(const void *left_pointer, const void *right_pointer) {
    const struct sheet *left = left_pointer;
    const struct sheet *right = right_pointer;
    if (left->totals.time_ns != right->totals.time_ns) {
        return left->totals.time_ns < right->totals.time_ns ? -1 : 1;
    }
    const bool numbered = left->moment > 0 && right->moment > 0;
    return (left->moment > right->moment) == numbered ? 1 : -1;
}

/* Of several traces, only the peak means anything. */
static GArray *gather_sheets(const struct heap *heap, const struct timeline_fold *timeline) {
    GArray *sheets = g_array_new(false, false, sizeof(struct sheet));
    g_array_set_clear_func(sheets, clear_sheet);
    add_measure(sheets, heap, (struct measure){.kind = MEASURE_ALLOCATED}, "allocated");
    add_measure(sheets, heap, (struct measure){.kind = MEASURE_SURVIVED}, "survived");
    const int64_t always[] = {MOMENT_PEAK, MOMENT_END, 1, heap->snapshots->len};
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (size_t index = 0; index < (timeline ? G_N_ELEMENTS(always) : 1); index++) {
        const int64_t moment = heap_resolve(heap, always[index]);
        if (g_hash_table_add(added, GSIZE_TO_POINTER(moment))) {
            add_measure(sheets, heap, (struct measure){MEASURE_LIVE, moment, 0}, NULL);
        }
    }
    const struct lane *lane = timeline ? timeline->snapshots.lanes->pdata[0] : NULL;
    for (guint index = 0; lane && index < lane->grains->len; index++) {
        const struct grain *grain = lane_grain(lane, index);
        if (g_hash_table_add(added, GSIZE_TO_POINTER(grain->figure))) {
            const struct sheet sheet = {
                NULL, (int64_t)grain->figure, g_array_ref(grain->owned), true, {0}};
            g_array_append_val(sheets, sheet);
        }
    }
    for (guint index = 0; index < sheets->len; index++) {
        struct sheet *sheet = &g_array_index(sheets, struct sheet, index);
        heap_moment(heap, sheet->moment, &sheet->totals);
    }
    g_array_sort(sheets, earliest_first);
    return sheets;
}

/* A site matters as much as its largest share of any sheet. Those of no share have no load. */
static GArray *weigh_sites(const struct profile *profile, const GArray *sheets,
                           uint32_t *load_of_site) {
    GArray *loads = g_array_new(false, false, sizeof(struct load));
    memset(load_of_site, 0xff, profile->sites->len * sizeof *load_of_site);
    for (guint index = 0; index < sheets->len; index++) {
        const GArray *rows = g_array_index(sheets, struct sheet, index).rows;
        double total = 1;
        for (guint each = 0; each < rows->len; each++) {
            total += (double)g_array_index(rows, struct site_row, each).bytes;
        }
        for (guint each = 0; each < rows->len; each++) {
            const struct site_row *row = &g_array_index(rows, struct site_row, each);
            if (load_of_site[row->site] == NO_NUMBER) {
                const struct site *site = profile_site(profile, row->site);
                const struct load load = {site->node, site->point, site->type, {0}};
                load_of_site[row->site] = g_array_append_val(loads, load)->len - 1;
            }
            int64_t *weight =
                &g_array_index(loads, struct load, load_of_site[row->site]).weight.first;
            *weight = MAX(*weight, (int64_t)((double)row->bytes / total * 1e15));
        }
    }
    return loads;
}

struct place_list {
    const struct forest *forest;
    struct page_names *names;
    json_object *list;
    GHashTable *numbers;
};

static uint64_t place_number(struct place_list *places, uint32_t index) {
    if (index == NO_NUMBER) {
        return FIGURE_UNKNOWN;
    }
    const uint32_t known = numbering_find(places->numbers, index);
    if (known != NO_NUMBER) {
        return known;
    }
    const struct place_name *name = places->forest->names.all->pdata[index];
    APPEND(places->list, page_place_name(places->names, name));
    APPEND(places->list, page_name(places->names, name->detail));
    return numbering_set(places->numbers, index, g_hash_table_size(places->numbers));
}

static json_object *new_forest(const struct forest *forest, struct page_names *names) {
    json_object *object = json_object_new_object();
    g_autoptr(GHashTable) numbers = numbering_new();
    struct place_list places = {forest, names, put_list(object, "places"), numbers};
    for (size_t by = 0; by < FOREST_TREES; by++) {
        json_object *frames = put_list(object, by == BY_SITE ? "sites" : "functions");
        for (guint index = 1; index < forest->trees[by]->len; index++) {
            const struct stack_frame *frame =
                &g_array_index(forest->trees[by], struct stack_frame, index);
            APPEND(frames, index - frame->parent, place_number(&places, frame->name));
        }
    }
    json_object *leaves = put_list(object, "leaves");
    for (guint index = 0; index < forest->leaves->len; index++) {
        const struct leaf *leaf = &g_array_index(forest->leaves, struct leaf, index);
        const uint64_t owner = place_number(&places, leaf->owner);
        APPEND(leaves, leaf->frames[BY_SITE], leaf->frames[BY_FUNCTION], owner,
               place_number(&places, leaf->type));
    }
    put(object, "thinned", json_object_new_boolean(forest->thinned));
    put(object, "has_stacks",
        json_object_new_boolean(forest->names.profile->has_points ||
                                forest->names.profile->has_calls));
    return object;
}

/* The leaves whose figures differ from those `before`, which may be NULL. */
static json_object *new_cells(const struct forest *forest, const int64_t *by_leaf,
                              const int64_t *before) {
    json_object *cells = json_object_new_array();
    for (guint leaf = 0, previous = 0; leaf < forest->leaves->len; leaf++) {
        const int64_t change = by_leaf[leaf] - (before ? before[leaf] : 0);
        if (change) {
            APPEND(cells, leaf - previous);
            json_object_array_add(cells, json_object_new_int64(change));
            previous = leaf;
        }
    }
    return cells;
}

static int64_t *sum_by_leaf(const struct forest *forest, const GArray *rows,
                            const uint32_t *load_of_site) {
    int64_t *by_leaf = g_new0(int64_t, forest->leaves->len);
    for (guint index = 0; index < rows->len; index++) {
        const struct site_row *row = &g_array_index(rows, struct site_row, index);
        int64_t *sum = &by_leaf[forest->leaf_of_load[load_of_site[row->site]]];
        *sum = signed_add(*sum, weight_of(row->bytes, 0).first);
    }
    return by_leaf;
}

static void write_moment(const struct heap *heap, const struct sheet *sheet, json_object *cells,
                         json_object *list) {
    json_object *object = append_object(list);
    put_snapshot(object, &sheet->totals);
    put_unless_zero(object, "number", (uint64_t)MAX(sheet->moment, 0));
    put(object, "peak",
        sheet->moment == heap_resolve(heap, MOMENT_PEAK) ? json_object_new_boolean(true) : NULL);
    json_object_object_add(object, "changes", cells);
}

/* Writes one in `stride` of the optional snapshots. Returns false if that was still too many. */
static bool put_sheets(json_object *object, const struct heap *heap, const struct forest *forest,
                       const GArray *sheets, const uint32_t *load_of_site, guint stride) {
    json_object *moments = put_list(object, "moments");
    int64_t *before = NULL;
    size_t cell_count = 0;
    for (guint index = 0; index < sheets->len && cell_count <= CELL_LIMIT; index++) {
        const struct sheet *sheet = &g_array_index(sheets, struct sheet, index);
        if (sheet->optional && (index + 1) % stride) {
            continue;
        }
        int64_t *by_leaf = sum_by_leaf(forest, sheet->rows, load_of_site);
        json_object *cells = new_cells(forest, by_leaf, sheet->key ? NULL : before);
        cell_count += sheet->optional ? json_object_array_length(cells) / 2 : 0;
        if (sheet->key) {
            put(object, sheet->key, cells);
            g_free(by_leaf);
        } else {
            write_moment(heap, sheet, cells, moments);
            g_free(before);
            before = by_leaf;
        }
    }
    g_free(before);
    return cell_count <= CELL_LIMIT;
}

json_object *new_page_heap(const struct heap *heap, const struct timeline_fold *timeline,
                           struct page_names *names) {
    g_autoptr(GArray) sheets = gather_sheets(heap, timeline);
    uint32_t *load_of_site = g_new(uint32_t, heap->profile->sites->len);
    g_autoptr(GArray) loads = weigh_sites(heap->profile, sheets, load_of_site);
    if (!loads->len) {
        g_free(load_of_site);
        return NULL;
    }
    struct forest forest;
    forest_init(&forest, heap->profile, loads, false);
    json_object *object = new_forest(&forest, names);
    put_figure(object, "snapshot_count", heap->snapshots->len);
    guint stride = 1;
    while (!put_sheets(object, heap, &forest, sheets, load_of_site, stride)) {
        stride *= 2;
    }
    g_free(load_of_site);
    forest_clear(&forest);
    return object;
}

json_object *new_page_calls(const struct heap *heap, struct page_names *names) {
    const struct measure measure = {.kind = MEASURE_CALLS};
    if (!measure_is_known(heap, measure) || !heap->calls) {
        return NULL;
    }
    g_autoptr(GArray) loads = measure_loads(heap, measure);
    struct forest forest;
    forest_init(&forest, heap->profile, loads, true);
    json_object *object = new_forest(&forest, names);
    int64_t *by_leaf = g_new0(int64_t, (size_t)loads->len + 1);
    for (guint index = 0; index < loads->len; index++) {
        int64_t *sum = &by_leaf[forest.leaf_of_load[index]];
        *sum = signed_add(*sum, g_array_index(loads, struct load, index).weight.first);
    }
    put(object, "calls", new_cells(&forest, by_leaf, NULL));
    g_free(by_leaf);
    forest_clear(&forest);
    return object;
}
