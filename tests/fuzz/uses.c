#include "uses.h"

#include "cli/commands.h"

#include <ftw.h>
#include <getopt.h>
#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum form { BINARY, TEXT, JSON, JSON_LINES, PAGE };

#define BUDGETS                                                                                    \
    "--max-pause 1ms --p99-pause 1us --max-gc-share 9% --max-peak 1KiB --max-heap 1MiB "           \
    "--max-leaked 0 --max-allocated 1GiB --max-counter calls=5"

static const struct use {
    int (*command)(int count, char **arguments);
    enum form form;
    const char *line;
} uses[] = {
    {report_command, TEXT, "report FILE"},
    {report_command, JSON, "report FILE --json"},
    {report_command, JSON, "report FILE --json --tick-rate 100"},
    {report_command, PAGE, "report FILE --html -"},
    {report_command, PAGE, "report FILE --html - --tick-rate 3GHz"},
    {report_command, TEXT, "report FILE COPY"},
    {report_command, JSON, "report CUT FILE --json"},
    {report_command, PAGE, "report FILE CUT --html -"},
    {dump_command, TEXT, "dump FILE"},
    {dump_command, JSON_LINES, "dump FILE --json"},
    {dump_command, TEXT, "dump FILE --from 1us --to 1s --address 0x1000"},
    {dump_command, JSON_LINES, "dump FILE --json --follow"},
    {top_command, TEXT, "top FILE"},
    {heap_command, TEXT, "heap FILE"},
    {heap_command, JSON, "heap FILE --json --all"},
    {heap_command, TEXT, "heap FILE --top-down --by function"},
    {heap_command, JSON, "heap FILE --bottom-up --at peak --json"},
    {heap_command, TEXT, "heap FILE --since 1 --by type"},
    {heap_command, TEXT, "heap FILE --show allocated --by file"},
    {counters_command, TEXT, "counters FILE --all"},
    {counters_command, TEXT, "counters FILE --over-time"},
    {counters_command, JSON, "counters FILE --json --over-time"},
    {diff_command, TEXT, "diff FILE COPY --all"},
    {diff_command, JSON, "diff FILE CUT --vs COPY CUT --json"},
    {diff_command, TEXT, "diff CUT FILE --markdown"},
    {check_command, TEXT, "check FILE " BUDGETS},
    {check_command, JSON, "check FILE --baseline COPY --tolerance 1% --json"},
    {export_command, BINARY, "export FILE --to perfetto -o -"},
    {export_command, JSON, "export FILE --to chrome -o -"},
    {export_command, BINARY, "export FILE --to ctf -o FOLDER"},
    {export_command, BINARY, "export FILE --to pprof -o -"},
    {export_command, TEXT, "export FILE CUT --to folded -o -"},
    {export_command, BINARY, "export FILE --to sqlite -o -"},
    {export_command, BINARY, "export FILE --to csv -o FOLDER"},
    {export_command, TEXT, "export FILE --to openmetrics -o -"},
    {export_command, TEXT, "export FILE COPY --to prometheus -o -"},
    {sql_command, TEXT, "sql FILE --schema"},
    {sql_command, JSON, "sql FILE 'select * from trace, threads' --json"},
    {sql_command, TEXT, "sql FILE 'select * from counters'"},
};

const size_t use_count = G_N_ELEMENTS(uses);

static void require(bool holds, const struct use *use, const char *fault, const char *text) {
    if (!holds) {
        g_error("%s: %s: %.200s", use->line, fault, text);
    }
}

static void check_text(const struct use *use, const char *text, size_t size) {
    const char *end = NULL;
    const bool valid = g_utf8_validate_len(text, size, &end);
    require(valid, use, "invalid UTF-8", end);
    for (; text < end; text++) {
        require(!g_ascii_iscntrl(*text) || *text == '\n', use, "a control character", text);
    }
}

static void check_json(const struct use *use, const char *text, size_t size) {
    enum { DEPTH = 200, CONTEXT = 60 };
    g_autofree char *copy = g_strndup(text, size);
    struct json_tokener *tokener = json_tokener_new_ex(DEPTH);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    struct json_object *value = json_tokener_parse_ex(tokener, copy, (int)size + 1);
    const size_t end = json_tokener_get_parse_end(tokener);
    require(value, use, "invalid JSON", copy + end - MIN(end, (size_t)CONTEXT));
    json_object_put(value);
    json_tokener_free(tokener);
}

static void check_page(const struct use *use, const char *page) {
    static const char opening[] = "id=\"data\">";
    const char *data = strstr(page, opening);
    require(data, use, "no data", page);
    data += strlen(opening);
    const char *end = strchr(data, '<');
    require(end && strncmp(end, "</script>", strlen("</script>")) == 0, use, "markup", data);
    check_text(use, data, (size_t)(end - data));
    check_json(use, data, (size_t)(end - data));
}

static void check_output(const struct use *use, const char *text, size_t size) {
    if (use->form == PAGE) {
        check_page(use, text);
    } else if (use->form != BINARY) {
        check_text(use, text, size);
    }
    if (use->form == JSON) {
        check_json(use, text, size);
    }
    for (const char *end; use->form == JSON_LINES && (end = memchr(text, '\n', size));) {
        check_json(use, text, (size_t)(end - text));
        size -= (size_t)(end + 1 - text);
        text = end + 1;
    }
}

/* The descriptors stay as they are, for the sanitizers and libFuzzer to write to. */
static FILE *divert(FILE **standard) {
    FILE *original = *standard;
    *standard = fdopen(memfd_create("output", 0), "w+");
    g_assert_nonnull(*standard);
    return original;
}

/* Returns what was written meanwhile. */
static GString *restore(FILE **standard, FILE *original) {
    FILE *diverted = *standard;
    *standard = original;
    const size_t size = (size_t)ftell(diverted);
    GString *written = g_string_set_size(g_string_new(NULL), size);
    fseek(diverted, 0, SEEK_SET);
    g_assert_cmpuint(fread(written->str, 1, size, diverted), ==, size);
    fclose(diverted);
    return written;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

static const char *expand(const char *word, const struct use_files *files, char **folder) {
    if (g_str_equal(word, "FOLDER")) {
        *folder = g_dir_make_tmp("tickmark-fuzz-XXXXXX", NULL);
        return *folder;
    }
    return g_str_equal(word, "FILE")   ? files->whole
           : g_str_equal(word, "COPY") ? files->copy
           : g_str_equal(word, "CUT")  ? files->cut
                                       : word;
}

void use_run(size_t index, const struct use_files *files) {
    const struct use *use = &uses[index];
    g_autofree char *folder = NULL;
    g_auto(GStrv) words = NULL;
    int count = 0;
    g_shell_parse_argv(use->line, &count, &words, NULL);
    g_autofree char **arguments = g_new0(char *, count + 1);
    for (int each = 0; each < count; each++) {
        arguments[each] = (char *)expand(words[each], files, &folder);
    }

    FILE *real_output = divert(&stdout);
    FILE *real_errors = divert(&stderr);
    optind = 0;
    const int status = use->command(count, arguments);
    g_autoptr(GString) errors = restore(&stderr, real_errors);
    g_autoptr(GString) output = restore(&stdout, real_output);
    if (folder) {
        nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    }

    check_text(use, errors->str, errors->len);
    if (status == STATUS_UNUSABLE) {
        require(errors->len && !strstr(errors->str, "is not an option"), use, "no cause is given",
                errors->str);
    } else {
        check_output(use, output->str, output->len);
    }
}
