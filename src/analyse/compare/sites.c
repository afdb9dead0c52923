#include "analyse/compare/sites.h"

#include "analyse/stacks.h"

/* Stands for the function of all addresses in a module that have no symbol, since offsets move. */
static const char unnamed[] = "(all unnamed)";

struct sites {
    GHashTable *lines; /* a set of struct site_line */
    GStringChunk *strings;
};

static unsigned hash_line(const void *pointer) {
    const struct site_line *line = pointer;
    return g_str_hash(line->location) * 31 + (line->function ? g_str_hash(line->function) : 0) +
           (line->file && !line->line ? g_str_hash(line->file) : 0);
}

static gboolean lines_are_equal(const void *left_pointer, const void *right_pointer) {
    const struct site_line *left = left_pointer;
    const struct site_line *right = right_pointer;
    return left->line == right->line && strcmp(left->location, right->location) == 0 &&
           g_strcmp0(left->function, right->function) == 0 &&
           g_strcmp0(left->file, right->file) == 0;
}

struct sites *sites_new(void) {
    struct sites *sites = g_new(struct sites, 1);
    sites->lines = g_hash_table_new_full(hash_line, lines_are_equal, g_free, NULL);
    sites->strings = g_string_chunk_new(1 << 16);
    return sites;
}

void sites_free(struct sites *sites) {
    g_hash_table_unref(sites->lines);
    g_string_chunk_free(sites->strings);
    g_free(sites);
}

static const char *own_string(struct sites *sites, const char *text) {
    return text && text != unnamed ? g_string_chunk_insert_const(sites->strings, text) : text;
}

static const struct site_line *find_line(struct sites *sites, const struct place_name *name) {
    g_autofree char *location = place_name_text(name);
    /* Under the other groupings a name is a function's or type's own, unless it is an address. */
    const bool by_line = name->grouping == BY_LINE;
    const char *function = by_line ? name->detail : NULL;
    const struct site_line wanted = {
        .location = location,
        .function = !function && strstr(name->suffix, "0x") ? unnamed : function,
        .file = name->file,
        .stem = name->stem,
        .line = by_line ? name->line : 0,
    };
    struct site_line *line = g_hash_table_lookup(sites->lines, &wanted);
    if (!line) {
        line = g_memdup2(&wanted, sizeof wanted);
        line->location = g_string_chunk_insert(sites->strings, location);
        line->function = own_string(sites, wanted.function);
        line->file = own_string(sites, wanted.file);
        line->stem = own_string(sites, wanted.stem);
        g_hash_table_add(sites->lines, line);
    }
    return line;
}

struct gathering {
    struct sites *sites;
    struct place_names names;
    GPtrArray *lines; /* by name: its struct site_line, or NULL */
};

/* Takes over the loads, and adds one of their two weights to the section. */
static void add_loads(struct gathering *gathering, struct section_figures *section, GArray *loads,
                      struct stack_plan plan, bool second) {
    g_autoptr(GArray) rows = stacks_build(&gathering->names, loads, plan);
    g_array_unref(loads);
    g_ptr_array_set_size(gathering->lines, (int)gathering->names.all->len);
    for (guint index = 1; index < rows->len; index++) {
        const struct stack_frame *row = &g_array_index(rows, struct stack_frame, index);
        const int64_t value = second ? row->self.second : row->self.first;
        void **line = &gathering->lines->pdata[row->name];
        if (value) {
            *line =
                *line ? *line
                      : (void *)find_line(gathering->sites, gathering->names.all->pdata[row->name]);
            g_array_append_vals(section->lines, &(struct line_value){*line, (double)value}, 1);
        }
    }
}

/* Code objects stand in for whatever the call tree does not give. */
static void gather_code(struct gathering *gathering, struct figures *figures) {
    const struct profile *profile = gathering->names.profile;
    const struct stack_plan plan = {.grouping = BY_FUNCTION, .calls = true};
    struct section_figures *calls = &figures->sections[SECTION_CALLS];
    struct section_figures *allocated = &figures->sections[SECTION_ALLOCATED];
    if (!calls->exhaustive) {
        add_loads(gathering, calls, loads_of_code(profile), plan, false);
        calls->exhaustive = true;
    }
    if (!allocated->exhaustive) {
        add_loads(gathering, allocated, loads_of_code(profile), plan, true);
        allocated->blank.doubt = calls->blank.doubt;
        allocated->exhaustive = allocated->lines->len > 0;
    }
}

void sites_gather(struct sites *sites, struct figures *figures, const struct summary *summary) {
    static const struct measure measures[SECTION_COUNT] = {
        [SECTION_LIVE_AT_END] = {.kind = MEASURE_LIVE, .at = MOMENT_END},
        [SECTION_LIVE_AT_PEAK] = {.kind = MEASURE_LIVE, .at = MOMENT_PEAK},
        [SECTION_ALLOCATED] = {.kind = MEASURE_ALLOCATED},
        [SECTION_SURVIVED] = {.kind = MEASURE_SURVIVED},
        [SECTION_CALLS] = {.kind = MEASURE_CALLS},
    };
    const struct heap *heap = &summary->heap;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    struct gathering gathering = {.sites = sites, .lines = lines};
    place_names_init(&gathering.names, heap->profile);
    figures->by_type = heap_view_natural_grouping(heap) == BY_TYPE;
    const enum grouping of_heap = figures->by_type ? BY_TYPE : BY_LINE;
    for (size_t section = FIRST_SITE_SECTION; section < SECTION_COUNT; section++) {
        const bool calls = section == SECTION_CALLS;
        if (measure_is_known(heap, measures[section])) {
            add_loads(
                &gathering, &figures->sections[section], measure_loads(heap, measures[section]),
                (struct stack_plan){.grouping = calls ? BY_FUNCTION : of_heap, .calls = calls},
                false);
            figures->sections[section].exhaustive = true;
        }
    }
    if (heap->profile->code_objects->len) {
        gather_code(&gathering, figures);
    }
    place_names_clear(&gathering.names);
}

/* The parts of a function's name that a compiler or runtime makes up afresh for each build. */
static const char made_up[] = "(?<=^function) at line \\d+$"
                              "|(\\.(constprop|isra|part|lto_priv|llvm|cold)(\\.\\d+)?)+$"
                              "|\\(lambda at [^()]*\\)"
                              "|#\\d+(?=\\})"
                              "|\\$_\\K\\d+"
                              "|::h[0-9a-f]{16}$"
                              "|^caml[A-Z].*\\K_\\d+$"
                              "|^\\(\\d+\\)"
                              "|^sat_s\\K[0-9A-Za-z]+"
                              "|\\{v [0-9A-Za-z]+\\}"
                              "|(?<=\\)) in [a-z][0-9A-Za-z]+$";

struct matching {
    GRegex *made_up;
    GHashTable *steady_names; /* by the name as it was */
    GHashTable *keys;         /* by the text of function and file */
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
    int order = (left->key > right->key) - (left->key < right->key);
    if (order) {
        return order;
    }
    size_t ends[] = {strlen(left->file), strlen(right->file)};
    while (!order && ends[0] && ends[1]) {
        order = left->file[--ends[0]] - right->file[--ends[1]];
    }
    return order ? order : (ends[0] > 0) - (ends[1] > 0);
}

static void give_key(struct matching *matching, struct site_line *line, unsigned folders) {
    g_autofree char *text = key_of(matching, line, folders);
    void *key = NULL;
    if (!g_hash_table_lookup_extended(matching->keys, text, NULL, &key)) {
        key = GUINT_TO_POINTER(g_hash_table_size(matching->keys));
        g_hash_table_insert(matching->keys, g_steal_pointer(&text), key);
    }
    line->key = GPOINTER_TO_UINT(key);
}

/* Raises each key's number of folders to what tells this run's files apart. Only keys that have
   several files matter. */
static void find_depths(const struct figures *run, const bool *in_several_files, unsigned *depths) {
    g_autoptr(GHashTable) distinct = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (size_t section = FIRST_SITE_SECTION; section < SECTION_COUNT; section++) {
        const GArray *values = run->sections[section].lines;
        for (guint index = 0; index < values->len; index++) {
            const struct site_line *line = g_array_index(values, struct line_value, index).site;
            if (line->file && in_several_files[line->key] &&
                g_hash_table_add(distinct, (void *)line)) {
                g_ptr_array_add(lines, (void *)line);
            }
        }
    }
    g_ptr_array_sort(lines, compare_path_ends);
    for (guint index = 1; index < lines->len; index++) {
        const struct site_line *before = lines->pdata[index - 1];
        const struct site_line *line = lines->pdata[index];
        if (before->key == line->key) {
            depths[line->key] = MAX(depths[line->key], folders_to_differ(before->file, line->file));
        }
    }
}

/* Build folders differ between runs, so a file is known by as little of its path as sets it apart
   from the others of the same run that have a function of the same name. */
void sites_match(struct sites *sites, const GPtrArray *runs) {
    g_autoptr(GRegex) pattern = g_regex_new(made_up, G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct matching matching = {pattern, names, keys};
    guint count = 0;
    g_autofree void **lines = g_hash_table_get_keys_as_array(sites->lines, &count);
    const char **files = g_new0(const char *, count);
    bool *in_several_files = g_new0(bool, count);
    unsigned *depths = g_new0(unsigned, count);
    for (guint index = 0; index < count; index++) {
        struct site_line *line = lines[index];
        give_key(&matching, line, 0);
        if (line->file) {
            in_several_files[line->key] |= files[line->key] && files[line->key] != line->file;
            files[line->key] = line->file;
        }
    }
    for (guint run = 0; run < runs->len; run++) {
        find_depths(runs->pdata[run], in_several_files, depths);
    }
    for (guint index = 0; index < count; index++) {
        struct site_line *line = lines[index];
        if (depths[line->key]) {
            give_key(&matching, line, depths[line->key]);
        }
    }
    g_free(files);
    g_free(in_several_files);
    g_free(depths);
}
