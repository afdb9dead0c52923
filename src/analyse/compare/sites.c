#include "analyse/compare/sites.h"

/* Stands for the function of all addresses in a module that have no symbol, since offsets move. */
static const char unnamed[] = "(all unnamed)";

static struct site_line *line_at(const GArray *lines, size_t index) {
    return &g_array_index(lines, struct site_line, index);
}

static void add_line(struct figures *figures, enum section section, const struct place_name *name,
                     int64_t value) {
    if (!value) {
        return;
    }
    g_autofree char *location = place_name_text(name);
    /* Under the other groupings a name is a function's or type's own, unless it is an address. */
    const bool by_line = name->grouping == BY_LINE;
    const char *function = by_line ? figures_string(figures, name->detail) : NULL;
    const struct site_line line = {
        .location = figures_string(figures, location),
        .function = !function && strstr(name->suffix, "0x") ? unnamed : function,
        .file = figures_string(figures, name->file),
        .stem = figures_string(figures, name->stem),
        .line = by_line ? name->line : 0,
        .value = (double)value,
    };
    g_array_append_val(figures->sections[section].lines, line);
}

static void gather_measure(struct figures *figures, const struct heap *heap, enum section section,
                           struct measure measure, enum grouping grouping) {
    if (!measure_is_known(heap, measure)) {
        return;
    }
    struct heap_view view =
        heap_view_make(heap, measure, (struct breakdown_plan){.grouping = grouping});
    for (guint index = 0; index < view.breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(view.breakdown, index);
        add_line(figures, section, branch->name, branch->total.first);
    }
    heap_view_clear(&view);
    figures->sections[section].exhaustive = true;
}

/* Code objects stand in for whatever the call tree does not give. */
static void gather_code(struct figures *figures, const struct profile *profile) {
    struct section_figures *calls = &figures->sections[SECTION_CALLS];
    struct section_figures *allocated = &figures->sections[SECTION_ALLOCATED];
    g_autoptr(owned_breakdown) code =
        breakdown_new(profile, loads_of_code(profile),
                      (struct breakdown_plan){.grouping = BY_FUNCTION, .calls = true});
    for (guint index = 0; index < code->branches->len; index++) {
        const struct branch *branch = breakdown_branch(code, index);
        add_line(figures, SECTION_CALLS, branch->name, calls->exhaustive ? 0 : branch->total.first);
        add_line(figures, SECTION_ALLOCATED, branch->name,
                 allocated->exhaustive ? 0 : branch->total.second);
    }
    if (!allocated->exhaustive && allocated->lines->len) {
        allocated->blank.doubt = calls->blank.doubt;
        allocated->exhaustive = true;
    }
    calls->exhaustive = true;
}

void sites_gather(struct figures *figures, const struct summary *summary) {
    const struct heap *heap = &summary->heap;
    figures->by_type = heap_view_natural_grouping(heap) == BY_TYPE;
    const enum grouping grouping = figures->by_type ? BY_TYPE : BY_LINE;
    gather_measure(figures, heap, SECTION_LIVE_AT_END,
                   (struct measure){.kind = MEASURE_LIVE, .at = MOMENT_END}, grouping);
    gather_measure(figures, heap, SECTION_LIVE_AT_PEAK,
                   (struct measure){.kind = MEASURE_LIVE, .at = MOMENT_PEAK}, grouping);
    gather_measure(figures, heap, SECTION_ALLOCATED, (struct measure){.kind = MEASURE_ALLOCATED},
                   grouping);
    gather_measure(figures, heap, SECTION_SURVIVED, (struct measure){.kind = MEASURE_SURVIVED},
                   grouping);
    gather_measure(figures, heap, SECTION_CALLS, (struct measure){.kind = MEASURE_CALLS},
                   BY_FUNCTION);
    if (heap->profile->code_objects->len) {
        gather_code(figures, heap->profile);
    }
}

/* The parts of a function's name that a compiler or runtime makes up afresh for each build. */
static const char made_up[] = "(?<=^function) at line \\d+$"
                              "|(\\.(constprop|isra|part|lto_priv|llvm|cold)(\\.\\d+)?)+$"
                              "|\\(lambda at [^()]*\\)"
                              "|::h[0-9a-f]{16}$"
                              "|^caml[A-Z].*\\K_\\d+$"
                              "|^\\(\\d+\\)"
                              "|^sat_s\\K[0-9A-Za-z]+"
                              "|\\{v [0-9A-Za-z]+\\}"
                              "|(?<=\\)) in [a-z][0-9A-Za-z]+$";

struct matching {
    GRegex *made_up;
    GHashTable *steady_names; /* by the name as it was */
    GHashTable *depths;       /* by function and base name: how many folders tell its files apart */
};

/* The end of a path: its base name, and so many folders before that. */
static const char *path_end(const char *path, unsigned folders) {
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || folders--)) {
        start--;
    }
    return start;
}

static char *key_of(struct matching *matching, const struct site_line *line, unsigned folders) {
    const char *name = line->function && line->function != unnamed ? line->function : line->stem;
    name = name == line->file ? "" : name;
    char *steady = g_hash_table_lookup(matching->steady_names, name);
    if (!steady) {
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        steady = g_regex_replace_literal(matching->made_up, valid, -1, 0, "", 0, NULL);
        steady = steady ? steady : g_steal_pointer(&valid);
        g_hash_table_insert(matching->steady_names, (char *)name, steady);
    }
    return g_strdup_printf("%zu %s%s", strlen(steady), steady,
                           line->file ? path_end(line->file, folders) : "");
}

/* How many folders two paths with one base name need to differ. One that ends the other is taken
   for the same file, as seen from another folder. */
static unsigned folders_to_differ(const char *left, const char *right) {
    unsigned folders = 0;
    size_t ends[] = {strlen(left), strlen(right)};
    for (; ends[0] && ends[1] && left[ends[0] - 1] == right[ends[1] - 1]; ends[0]--, ends[1]--) {
        folders += left[ends[0] - 1] == '/';
    }
    const bool whole = (!ends[0] || left[ends[0] - 1] == '/') && //
                       (!ends[1] || right[ends[1] - 1] == '/');
    return whole ? 0 : folders;
}

/* By key, and then by path from its end, so that the paths that are most alike are neighbours. */
static int compare_path_ends(const void *left_pointer, const void *right_pointer) {
    const struct site_line *left = *(void *const *)left_pointer;
    const struct site_line *right = *(void *const *)right_pointer;
    int order = strcmp(left->key, right->key);
    size_t ends[] = {strlen(left->file), strlen(right->file)};
    while (!order && ends[0] && ends[1]) {
        order = left->file[--ends[0]] - right->file[--ends[1]];
    }
    return order ? order : (ends[0] > 0) - (ends[1] > 0);
}

/* Returns a new array of the lines that have a file. */
static GPtrArray *give_keys(struct matching *matching, struct figures *run, bool final) {
    GPtrArray *with_files = g_ptr_array_new();
    for (size_t section = FIRST_SITE_SECTION; section < SECTION_COUNT; section++) {
        const GArray *lines = run->sections[section].lines;
        for (guint index = 0; index < lines->len; index++) {
            struct site_line *line = line_at(lines, index);
            const unsigned folders =
                final ? GPOINTER_TO_UINT(g_hash_table_lookup(matching->depths, line->key)) : 0;
            if (!final || folders) {
                g_autofree char *key = key_of(matching, line, folders);
                line->key = figures_string(run, key);
            }
            if (line->file) {
                g_ptr_array_add(with_files, line);
            }
        }
    }
    return with_files;
}

/* Build folders differ between runs, so a file is known by as little of its path as sets it apart
   from the others of the same run that have a function of the same name. */
void sites_match(const GPtrArray *runs) {
    g_autoptr(GRegex) pattern = g_regex_new(made_up, G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) depths = g_hash_table_new(g_str_hash, g_str_equal);
    struct matching matching = {pattern, names, depths};
    for (guint run = 0; run < runs->len; run++) {
        g_autoptr(GPtrArray) lines = give_keys(&matching, runs->pdata[run], false);
        g_ptr_array_sort(lines, compare_path_ends);
        for (guint index = 1; index < lines->len; index++) {
            const struct site_line *before = lines->pdata[index - 1];
            const struct site_line *line = lines->pdata[index];
            const unsigned folders =
                before->key == line->key ? folders_to_differ(before->file, line->file) : 0;
            if (folders > GPOINTER_TO_UINT(g_hash_table_lookup(depths, line->key))) {
                g_hash_table_insert(depths, (char *)line->key, GUINT_TO_POINTER(folders));
            }
        }
    }
    for (guint run = 0; run < runs->len; run++) {
        g_ptr_array_unref(give_keys(&matching, runs->pdata[run], true));
    }
}
