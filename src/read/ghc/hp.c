/* The file is read twice: when it is opened, to check it, and then a snapshot at a time. */
#include "read/ghc/hp.h"

#include "base/error.h"
#include "model/figure.h"
#include "read/ghc/census.h"
#include "read/ghc/lines.h"

#include <inttypes.h>

/* What one reading has found so far. */
struct pass {
    struct lines lines;
    bool in_sample;
    bool spoilt;      /* this sample has a bad line */
    bool at_exit;     /* the last thing was the empty sample that closes a profile */
    bool another_run; /* starts at the last line, where the reading stopped */
    uint64_t time_ns; /* of this sample, or the last */
    uint64_t samples;
    uint64_t bad_lines;
    uint64_t first_bad_line;
};

struct reader {
    struct trace *trace;
    struct input *input;
    struct pass pass;
    struct census census;
    struct record record;
    union value values[SNAPSHOT_ROWS + 1];
};

static const char job[] = "JOB \"";

bool ghc_hp_recognises(const void *head, size_t size) {
    const size_t mark = lines_mark_size(head, size);
    return size - mark >= strlen(job) && memcmp((const char *)head + mark, job, strlen(job)) == 0;
}

static const char *after(const char *line, const char *keyword) {
    return g_str_has_prefix(line, keyword) ? line + strlen(keyword) : NULL;
}

/* The runtime prints in the program's locale, so the point may be a comma. */
static bool parse_seconds(const char *text, uint64_t *time_ns) {
    const size_t whole = strcspn(text, ".,");
    if (!lines_parse_count(text, whole, time_ns) || *time_ns > UINT32_MAX) {
        return false;
    }
    const char *fraction = text + whole + (text[whole] != 0);
    for (int place = 0; place < 9; place++) {
        *time_ns = *time_ns * 10 + (g_ascii_isdigit(*fraction) ? (uint64_t)(*fraction++ - '0') : 0);
    }
    return !fraction[strspn(fraction, "0123456789")];
}

static char *unquote(const char *text) {
    GString *plain = g_string_new(NULL);
    for (; *text && (*text != '"' || *++text == '"'); text++) {
        g_string_append_c(plain, *text);
    }
    return g_string_free(plain, false);
}

static void note_bad_line(struct pass *pass) {
    pass->spoilt = true;
    pass->at_exit = false;
    if (!pass->lines.unended && !pass->bad_lines++) {
        pass->first_bad_line = pass->lines.number;
    }
}

static void add_band(struct reader *reader, const char *line, const char *tab) {
    uint64_t bytes = 0;
    if (reader->pass.in_sample && lines_parse_count(tab + 1, strlen(tab + 1), &bytes)) {
        struct census *census = &reader->census;
        census_add(census, census_band(census, line, (size_t)(tab - line)), bytes);
    } else {
        note_bad_line(&reader->pass);
    }
}

static void begin_sample(struct reader *reader, const char *seconds) {
    struct pass *pass = &reader->pass;
    if (pass->in_sample) {
        note_bad_line(pass);
    }
    census_begin(&reader->census);
    pass->in_sample = true;
    pass->spoilt = pass->at_exit = false;
    uint64_t time_ns = 0;
    if (parse_seconds(seconds, &time_ns)) {
        pass->time_ns = MAX(pass->time_ns, time_ns);
    } else {
        note_bad_line(pass);
    }
}

static bool is_ignored(const char *line) {
    return !*line || after(line, job) || after(line, "DATE ") || after(line, "MARK ") ||
           strcmp(line, "SAMPLE_UNIT \"seconds\"") == 0 ||
           strcmp(line, "VALUE_UNIT \"bytes\"") == 0;
}

/* If the first run was cut short, the JOB of the next is lost in its last line. */
static bool starts_another_run(const struct pass *pass, const char *line) {
    return (after(line, job) && pass->lines.number > 1) ||
           (after(line, "DATE ") && (pass->samples || pass->in_sample));
}

static bool has_too_many_bands(const struct reader *reader) {
    return g_hash_table_size(reader->census.bands) > CENSUS_SITE_LIMIT;
}

/* Reads to the end of the next sound sample that has bands. */
static bool next_census(struct reader *reader) {
    struct pass *pass = &reader->pass;
    for (char *line = NULL;
         !pass->another_run && !has_too_many_bands(reader) && (line = lines_next(&pass->lines));) {
        const char *tab = strrchr(g_strchomp(line), '\t');
        const char *seconds = after(line, "BEGIN_SAMPLE ");
        if (tab) {
            add_band(reader, line, tab);
        } else if (seconds) {
            begin_sample(reader, seconds);
        } else if (pass->in_sample && after(line, "END_SAMPLE")) {
            const bool empty = !reader->census.rows->len;
            pass->in_sample = false;
            pass->at_exit = pass->samples++ && empty;
            if (!empty && !pass->spoilt) {
                return true;
            }
        } else if (starts_another_run(pass, line)) {
            pass->another_run = true;
        } else if (!is_ignored(line)) {
            note_bad_line(pass);
        }
    }
    return false;
}

static size_t read_snapshot(struct trace *trace, const struct record **batch) {
    struct reader *reader = trace->source.state;
    if (!next_census(reader)) {
        if (trace->complete && !reader->pass.at_exit) {
            trace->complete = false;
            trace_warn(trace, "The file changed while it was being read.");
        }
        return 0;
    }
    census_values(&reader->census, reader->values);
    reader->record = (struct record){.time_ns = reader->pass.time_ns,
                                     .type = reader->census.type,
                                     .values = reader->values,
                                     .role = ROLE_SNAPSHOT};
    trace->bytes_read = reader->pass.lines.offset;
    *batch = &reader->record;
    return 1;
}

/* Only bands that are in a snapshot are labels. */
static void add_totals(struct reader *reader) {
    struct trace *trace = reader->trace;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    while (next_census(reader)) {
        const GArray *rows = reader->census.rows;
        trace->max_live_bytes = figure_max(trace->max_live_bytes, reader->census.bytes);
        for (guint index = 0; index < rows->len; index++) {
            const uint32_t site = g_array_index(rows, struct site_row, index).site;
            if (site && g_hash_table_add(seen, GUINT_TO_POINTER(site))) {
                const struct place *band =
                    profile_place(&trace->profile, profile_site(&trace->profile, site)->type);
                g_ptr_array_add(trace->labels, g_strdup(band->frames->function));
            }
        }
    }
}

static bool check(struct reader *reader, GError **error) {
    struct trace *trace = reader->trace;
    struct pass *pass = &reader->pass;
    const char *first = lines_next(&pass->lines);
    trace->program = first && after(first, job) ? unquote(after(first, job)) : NULL;
    add_totals(reader);
    if (!lines_check(&pass->lines, error)) {
        return false;
    }
    if (has_too_many_bands(reader)) {
        return fail(error, "%s has more than the limit of %d bands", reader->input->name,
                    CENSUS_SITE_LIMIT);
    }
    if (pass->bad_lines) {
        trace_warn(trace,
                   "The file is damaged: samples with bad lines are left out. Bad lines: %" PRIu64
                   ", from line %" PRIu64 ".",
                   pass->bad_lines, pass->first_bad_line);
    }
    if (!pass->at_exit) {
        trace_warn(trace, "The profile has no closing sample: it is cut short, or its program was "
                          "killed or is still running.");
    }
    if (pass->another_run) {
        lines_warn_of_another_run(&pass->lines, trace);
    }
    trace->complete = pass->at_exit && !pass->bad_lines && !pass->another_run;
    trace->duration_ns = pass->time_ns;
    return true;
}

static void free_reader(void *state) {
    struct reader *reader = state;
    lines_clear(&reader->pass.lines);
    census_clear(&reader->census);
    g_clear_pointer(&reader->input, input_free);
    g_free(reader);
}

struct trace *ghc_hp_open(struct input *input, const struct read_options *options, GError **error) {
    (void)options;
    struct trace *trace = trace_new();
    struct reader *reader = g_new(struct reader, 1);
    *reader = (struct reader){.trace = trace, .input = input};
    trace->format = "GHC heap profile";
    trace->bytes_total = input->size;
    trace->source = (struct trace_source){read_snapshot, free_reader, reader};
    trace_note(trace, "Times are the program's processor time outside the collector.");
    trace_add_thread(trace, 0);
    census_init(&reader->census, trace);
    lines_init(&reader->pass.lines, input);
    if (!check(reader, error)) {
        reader->input = NULL;
        trace_free(trace);
        return NULL;
    }
    lines_clear(&reader->pass.lines);
    reader->pass = (struct pass){0};
    lines_init(&reader->pass.lines, input);
    return trace;
}
