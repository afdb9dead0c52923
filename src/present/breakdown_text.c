#include "present/breakdown_text.h"

#include "present/text.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 24, CELL_LIMIT = 6 };

enum unit { UNIT_COUNT, UNIT_BYTES };

static const struct columns {
    const char *first;
    const char *second;
    enum unit first_unit;
    enum unit second_unit;
} columns_by_kind[MEASURE_COUNT] = {
    [MEASURE_ALLOCATED] = {"bytes", "blocks", UNIT_BYTES, UNIT_COUNT},
    [MEASURE_LIVE] = {"bytes", "blocks", UNIT_BYTES, UNIT_COUNT},
    [MEASURE_GROWTH] = {"bytes", "blocks", UNIT_BYTES, UNIT_COUNT},
    [MEASURE_SURVIVED] = {"survived", "promoted", UNIT_BYTES, UNIT_BYTES},
    [MEASURE_SHORT_LIVED] = {"short-lived", "allocated", UNIT_COUNT, UNIT_COUNT},
    [MEASURE_CALLS] = {"calls", NULL, UNIT_COUNT, UNIT_COUNT},
};

char *describe_usage(struct usage usage) {
    if (usage.blocks == FIGURE_UNKNOWN) {
        return g_strdup(units_bytes(usage.bytes).text);
    }
    return g_strdup_printf("%s in %s block%s", units_bytes(usage.bytes).text,
                           units_count(usage.blocks).text, plural(usage.blocks));
}

/* Returns a new string, such as "the peak (snapshot 2, 0.001670 s)". */
static char *describe_moment(const struct heap *heap, int64_t moment) {
    struct snapshot snapshot;
    heap_moment(heap, moment, &snapshot);
    const int64_t number = heap_snapshot_at(heap, moment);
    if (snapshot.time_ns == FIGURE_UNKNOWN) {
        return g_strdup_printf("each trace's %s, added up",
                               moment == MOMENT_PEAK ? "own peak" : "end");
    }
    const struct quantity time = units_moment(snapshot.time_ns);
    if (moment == MOMENT_PEAK && number) {
        return g_strdup_printf("the largest snapshot (%" PRId64 ", %s)", number, time.text);
    }
    if (number) {
        return g_strdup_printf("snapshot %" PRId64 " (%s)", number, time.text);
    }
    return moment == MOMENT_PEAK ? g_strdup_printf("the peak (%s)", time.text)
                                 : g_strdup("the end");
}

static struct quantity figure_in(const struct heap_view *view, enum unit unit, int64_t figure) {
    const struct quantity size =
        (unit == UNIT_BYTES ? units_bytes : units_count)(magnitude(figure));
    return view->measure.kind == MEASURE_GROWTH ? units_signed(size, figure) : size;
}

static void print_view_heading(const struct heap *heap, const struct heap_view *view, FILE *out) {
    const struct measure measure = view->measure;
    const struct columns *columns = &columns_by_kind[measure.kind];
    const struct weight total = view->breakdown->total;
    const struct quantity first = figure_in(view, columns->first_unit, total.first);
    const struct quantity second = figure_in(view, columns->second_unit, total.second);
    g_autofree char *usage = describe_usage((struct usage){
        magnitude(total.first), view->has_second ? magnitude(total.second) : FIGURE_UNKNOWN});
    g_autofree char *at = describe_moment(heap, measure.at);
    g_autofree char *since = describe_moment(heap, measure.since);
    switch (measure.kind) {
    case MEASURE_ALLOCATED:
        print_heading(out, "Allocated: %s", usage);
        break;
    case MEASURE_LIVE:
        print_heading(out, "%s at %s: %s", heap->profile->counts_held ? "Held" : "Live", at, usage);
        break;
    case MEASURE_GROWTH:
        print_heading(out, "Growth from %s to %s: %s", since, at, first.text);
        break;
    case MEASURE_SURVIVED:
        if (view->has_second) {
            print_heading(out, "Survived, over all collections: %s, of which %s promoted",
                          first.text, second.text);
        } else {
            print_heading(out, "Survived, over all collections: %s", first.text);
        }
        break;
    case MEASURE_SHORT_LIVED:
        print_heading(out, "Short-lived, freed before the next allocation: %s of %s blocks",
                      first.text, view->has_second ? second.text : "the");
        break;
    default:
        print_heading(out, "Calls%s: %s",
                      view->breakdown->plan.grouping == BY_SITE ? " by call point" : "",
                      first.text);
    }
}

/* The cells of a row but its names, which come last. */
struct figures {
    size_t count;
    struct quantity cells[CELL_LIMIT - 2];
};

static void add_cell(struct figures *figures, const char *title, struct quantity figure,
                     bool titles) {
    struct quantity *cell = &figures->cells[figures->count++];
    g_strlcpy(cell->text, titles ? title : figure.text, sizeof cell->text);
}

/* The columns' titles if `branch` is NULL. */
static struct figures figures_of(const struct heap_view *view, const struct branch *branch) {
    const struct columns *columns = &columns_by_kind[view->measure.kind];
    const struct branch row = branch ? *branch : (struct branch){0};
    struct figures figures = {0};
    add_cell(&figures, columns->first, figure_in(view, columns->first_unit, row.total.first),
             !branch);
    if (view->measure.kind != MEASURE_GROWTH) {
        add_cell(&figures, "share",
                 share_of(magnitude(row.total.first), magnitude(view->breakdown->total.first)),
                 !branch);
    }
    if (view->breakdown->plan.shape == SHAPE_TOP_DOWN) {
        add_cell(&figures, "self", figure_in(view, columns->first_unit, row.self.first), !branch);
    } else if (view->has_second) {
        add_cell(&figures, columns->second, figure_in(view, columns->second_unit, row.total.second),
                 !branch);
    }
    return figures;
}

static void add_row(struct table *table, const struct figures *figures, const char *name,
                    const char *detail) {
    const char *cells[CELL_LIMIT] = {0};
    for (size_t column = 0; column < figures->count; column++) {
        cells[column] = figures->cells[column].text;
    }
    cells[figures->count] = name;
    cells[figures->count + 1] = detail;
    table_add(table, cells);
}

static char *name_of(const struct branch *branch) {
    return branch->name ? shortened_name(branch->name)
                        : g_strdup_printf("(%s more)", units_count(branch->others).text);
}

static const char *detail_of(const struct branch *branch) {
    const struct place_name *name = branch->name;
    if (!name || !name->detail || name->detail == name->stem) {
        return name && name->in_several ? "(several)" : "";
    }
    const char *slash = name->grouping == BY_FUNCTION ? strrchr(name->detail, '/') : NULL;
    return slash ? slash + 1 : name->detail;
}

/* A call point with one callee takes one line. */
static void add_list(struct table *table, const struct heap_view *view) {
    const struct breakdown *breakdown = view->breakdown;
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        const struct figures figures = figures_of(view, branch);
        g_autofree char *name = name_of(branch);
        if (branch->children == 1) {
            g_autofree char *callee = name_of(breakdown_branch(breakdown, ++index));
            add_row(table, &figures, name, callee);
        } else if (branch->depth) {
            add_row(table, &figures, "", name);
        } else {
            add_row(table, &figures, name, branch->children ? "(those below)" : detail_of(branch));
        }
    }
}

/* Only a fork indents, so that a long chain of calls stays readable. */
static void add_tree(struct table *table, const struct heap_view *view) {
    struct level {
        uint32_t forks; /* above the rows of this depth */
        bool forked;    /* directly above them */
    };
    const struct breakdown *breakdown = view->breakdown;
    g_autoptr(GArray) levels = g_array_new(false, true, sizeof(struct level));
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        struct level *level = &g_array_index(g_array_set_size(levels, branch->depth + 2),
                                             struct level, branch->depth);
        level[1] = (struct level){level->forks + (branch->children > 1), branch->children > 1};
        const uint32_t indent = MIN(INDENT * level->forks, (uint32_t)DEEPEST_INDENT);
        g_autofree char *number =
            indent < INDENT * level->forks ? g_strdup_printf("[%u] ", level->forks) : NULL;
        g_autofree char *name = name_of(branch);
        const bool has_function =
            branch->name && branch->name->grouping == BY_SITE && *detail_of(branch);
        g_autofree char *line = g_strdup_printf(
            "%*s%s %s%s%s%s%s", (int)indent, "", level->forked || !branch->depth ? "+" : " ",
            number ? number : "", name, has_function ? " " : "",
            has_function ? detail_of(branch) : "", branch->cut ? " ..." : "");
        const struct figures figures = figures_of(view, branch);
        add_row(table, &figures, line, "");
    }
}

void print_heap_view(const struct heap *heap, const struct heap_view *view, FILE *out) {
    static const char *const titles[GROUPING_COUNT][2] = {[BY_SITE] = {"site", "function"},
                                                          [BY_FUNCTION] = {"function", "file"},
                                                          [BY_FILE] = {"file", ""},
                                                          [BY_TYPE] = {"type", ""},
                                                          [BY_SYMBOL] = {"function", ""}};
    const struct breakdown_plan *plan = &view->breakdown->plan;
    print_view_heading(heap, view, out);
    if (!view->breakdown->branches->len) {
        return;
    }
    const bool is_list = plan->shape == SHAPE_LIST;
    const bool by_point = plan->calls && plan->grouping == BY_SITE;
    const struct figures heads = figures_of(view, NULL);
    g_autofree char *alignments = g_strdup_printf("%.*s%s", (int)heads.count, "rrrr",
                                                  !is_list                    ? "l"
                                                  : plan->grouping == BY_SITE ? "Ll"
                                                                              : "ll");
    struct table *table = table_new(alignments);
    if (is_list) {
        add_row(table, &heads, by_point ? "call point" : titles[plan->grouping][0],
                by_point ? "callee" : titles[plan->grouping][1]);
        add_list(table, view);
    } else {
        add_row(table, &heads,
                plan->shape == SHAPE_TOP_DOWN ? "callers above callees" : "callers below callees",
                "");
        add_tree(table, view);
    }
    table_finish(table, out);
}
