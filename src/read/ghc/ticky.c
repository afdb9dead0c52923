/* The summary at the top holds nothing that the raw counters lack, and is passed over. */
#include "read/ghc/ticky.h"

#include "base/error.h"
#include "model/figure.h"
#include "read/ghc/lines.h"
#include "read/ghc/ticky_row.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { CLOSURE_LIMIT = 1000000, COUNTER_LIMIT = 10000, BIN_LIMIT = 256 };

enum section { SECTION_COMMAND, SECTION_SUMMARY, SECTION_TABLE, SECTION_COUNTERS };

struct reader {
    struct trace *trace;
    struct lines lines;
    enum section section;
    size_t name_column;
    GHashTable *counters; /* from a name to 1 more than its index */
    guint last_counter;   /* the index of the one last read */
    bool ended;           /* the counter that every version prints last has been read */
    bool another_run;     /* has the last line, where the reading stopped */
    uint64_t bad_lines;
    uint64_t first_bad_line;
    uint64_t guessed_rows;
};

/* The wholes of the report's own summary. Their members exclude each other. */
static const struct {
    const char *pattern;
    const char *group;
} groups[] = {
    {"ENT_*_THK_*_ctr", "enters"},      {"ENT_*_CON_ctr", "enters"},
    {"ENT_*_IND_ctr", "enters"},        {"ENT_*_FUN_DIRECT_ctr", "enters"},
    {"ENT_PAP_ctr", "enters"},          {"KNOWN_CALL*_ctr", "tail_calls"},
    {"UNKNOWN_CALL_ctr", "tail_calls"}, {"RET_*_ctr", "returns"},
    {"UPD_CON_IN_*_ctr", "updates"},    {"UPD_PAP_IN_*_ctr", "updates"},
    {"UPD_SQUEEZED_ctr", "updates"},
};

static bool has_line(const char *text, size_t size, const char *start) {
    for (const char *found = text;
         (found = memmem(found, (size_t)(text + size - found), start, strlen(start))); found++) {
        if (found == text || found[-1] == '\n') {
            return true;
        }
    }
    return false;
}

bool ghc_ticky_recognises(const void *head, size_t size) {
    const size_t mark = lines_mark_size(head, size);
    const char *text = (const char *)head + mark;
    return (has_line(text, size - mark, "STACK USAGE:") &&
            has_line(text, size - mark, "ENTERS:")) ||
           (has_line(text, size - mark, "ALLOCATIONS: ") && memmem(head, size, "words total", 11));
}

static struct counter *counter_named(struct reader *reader, const char *name,
                                     enum counter_form form) {
    struct trace *trace = reader->trace;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->counters, name));
    if (!number) {
        struct record_type *type = trace_add_type(trace, name, "counter", "");
        for (size_t index = 0; !type->group && index < G_N_ELEMENTS(groups); index++) {
            if (fnmatch(groups[index].pattern, name, 0) == 0) {
                type->group = g_strdup(groups[index].group);
            }
        }
        struct counter counter = {.type = type, .form = form};
        if (form == COUNTER_HISTOGRAM) {
            counter.total = FIGURE_UNKNOWN;
            counter.bins = g_array_new(false, false, sizeof(struct bin));
        }
        number = g_array_append_val(trace->counters, counter)->len;
        g_hash_table_insert(reader->counters, type->name, GUINT_TO_POINTER(number));
    }
    reader->last_counter = number - 1;
    struct counter *counter = &g_array_index(trace->counters, struct counter, number - 1);
    return counter->form == form ? counter : NULL;
}

/* Bins come in order, and the last holds all larger values too. */
static bool add_bin(struct reader *reader, const char *name, uint64_t index, uint64_t count) {
    struct counter *histogram = counter_named(reader, name, COUNTER_HISTOGRAM);
    if (!histogram || index != histogram->bins->len || index >= BIN_LIMIT) {
        return false;
    }
    if (index) {
        g_array_index(histogram->bins, struct bin, index - 1).largest = index - 1;
    }
    const struct bin bin = {index, FIGURE_UNKNOWN, count};
    g_array_append_val(histogram->bins, bin);
    histogram->count = saturating_add(histogram->count, count);
    return true;
}

static bool add_counter(struct reader *reader, char *line) {
    char *name = strchr(g_strchug(line), ' ');
    uint64_t count = 0;
    if (!name || !lines_parse_count(line, (size_t)(name - line), &count)) {
        return false;
    }
    g_strchug(name);
    name[strcspn(name, " ")] = 0;
    char *mark = strchr(name, '!');
    if (mark) {
        memmove(mark, mark + 1, strlen(mark));
    }
    const bool last = strcmp(name, "GC_FAILED_PROMOTION_ctr") == 0;
    /* A quote is of the next run's command, joined to a line that was cut. */
    if ((reader->lines.unended && !last) || strchr(name, '\'')) {
        return false;
    }
    reader->ended |= last;
    char *bin = g_strrstr(name, "_hst_");
    uint64_t index = 0;
    if (bin && lines_parse_count(bin + 5, strlen(bin + 5), &index)) {
        bin[4] = 0;
        return add_bin(reader, name, index, count);
    }
    struct counter *counter = counter_named(reader, name, COUNTER_PLAIN);
    if (counter) {
        counter->total = count;
    }
    if (strcmp(name, "ALLOC_HEAP_tot") == 0) {
        reader->trace->allocated_bytes = count;
    }
    return counter != NULL;
}

static bool add_closure(struct reader *reader, const char *line) {
    struct ticky_row row;
    if (reader->lines.unended || !ticky_row_parse(line, reader->name_column, &row)) {
        return false;
    }
    struct profile *profile = &reader->trace->profile;
    const struct frame frame = {.function = profile_string(profile, row.name, strlen(row.name))};
    const struct code_object code = {.place = profile_add_place(profile, (struct place){0}),
                                     .entries = row.entries,
                                     .allocated_bytes = row.allocated_bytes,
                                     .instance_bytes = row.instance_bytes};
    profile_set_frames(profile, code.place, &frame, 1);
    g_array_append_val(profile->code_objects, code);
    reader->guessed_rows += row.guessed;
    return true;
}

/* The first line quotes each argument as a shell would. */
static char *command_of(const char *line) {
    g_auto(GStrv) words = NULL;
    return *line == '\'' && g_shell_parse_argv(line, NULL, &words, NULL) ? g_strjoinv(" ", words)
                                                                         : NULL;
}

static bool is_rule(const char *line, const char *character) {
    return !line[strspn(line, character)];
}

static bool add_line(struct reader *reader, char *line) {
    const char *name_heading = strstr(line, "STG Name");
    if (reader->section == SECTION_COMMAND) {
        if (reader->lines.number == 1) {
            reader->trace->program = command_of(line);
        }
        reader->section =
            g_str_has_prefix(line, "STACK USAGE:") ? SECTION_SUMMARY : SECTION_COMMAND;
    } else if (g_str_has_prefix(line, "STACK USAGE:")) {
        reader->another_run = true;
    } else if (reader->ended) {
        return true; /* on standard error, the program's own lines may follow */
    } else if (is_rule(line, "*")) {
        reader->section = SECTION_COUNTERS;
    } else if (!reader->name_column && name_heading && strstr(line, "Entries")) {
        reader->section = SECTION_TABLE;
        reader->name_column = (size_t)(name_heading - line);
    } else if (reader->section == SECTION_TABLE) {
        return is_rule(line, "-") || add_closure(reader, line);
    } else if (reader->section == SECTION_COUNTERS) {
        return add_counter(reader, line);
    }
    return true;
}

static bool read_lines(struct reader *reader, GError **error) {
    const char *name = reader->lines.input->name;
    for (char *line = NULL; !reader->another_run && (line = lines_next(&reader->lines));) {
        if (reader->section == SECTION_COMMAND && g_str_has_prefix(line, "ALLOCATIONS: ")) {
            return fail(error,
                        "%s is a ticky-ticky report in the layout from before GHC 8, which "
                        "tickmark does not read",
                        name);
        }
        if (*g_strchomp(line) && !add_line(reader, line) && !reader->lines.unended &&
            !reader->bad_lines++) {
            reader->first_bad_line = reader->lines.number;
        }
        if (reader->trace->profile.code_objects->len > CLOSURE_LIMIT) {
            return fail(error, "%s has more than the limit of %d closures", name, CLOSURE_LIMIT);
        }
        if (reader->trace->counters->len > COUNTER_LIMIT) {
            return fail(error, "%s has more than the limit of %d counters", name, COUNTER_LIMIT);
        }
    }
    return lines_check(&reader->lines, error);
}

static void judge(const struct reader *reader) {
    struct trace *trace = reader->trace;
    if (!reader->ended) {
        trace_warn(trace, "The report is cut short, so closures or counters are missing.");
        if (trace->counters->len &&
            g_array_index(trace->counters, struct counter, reader->last_counter).bins) {
            g_array_remove_index(trace->counters, reader->last_counter);
        }
    }
    if (reader->bad_lines) {
        trace_warn(trace,
                   "The file is damaged. Bad lines left out: %" PRIu64 ", from line %" PRIu64 ".",
                   reader->bad_lines, reader->first_bad_line);
    }
    if (reader->guessed_rows) {
        trace_warn(trace,
                   "Rows whose numbers run together, and may have been split wrongly: %" PRIu64 ".",
                   reader->guessed_rows);
    }
    if (reader->another_run) {
        lines_warn_of_another_run(&reader->lines, trace);
    }
    trace->complete = reader->ended && !reader->bad_lines && !reader->another_run;
}

static size_t read_nothing(struct trace *trace, const struct record **batch) {
    (void)trace;
    *batch = NULL;
    return 0;
}

static void free_input(void *input) { input_free(input); }

struct trace *ghc_ticky_open(struct input *input, const struct read_options *options,
                             GError **error) {
    (void)options;
    g_autoptr(GHashTable) counters = g_hash_table_new(g_str_hash, g_str_equal);
    struct reader reader = {.trace = trace_new(), .counters = counters};
    lines_init(&reader.lines, input);
    const bool fine = read_lines(&reader, error);
    lines_clear(&reader.lines);
    if (!fine) {
        trace_free(reader.trace);
        return NULL;
    }
    judge(&reader);
    reader.trace->format = "GHC ticky-ticky report";
    reader.trace->source = (struct trace_source){read_nothing, free_input, input};
    return reader.trace;
}
