#include "cli/summarise.h"

#include "analyse/combine/combination.h"
#include "base/error.h"
#include "cli/progress.h"
#include "present/warnings.h"
#include "read/symbols/resolve.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static struct summary *read_summary(const char *path, struct read_options options,
                                    const struct summary_wishes *wishes, GHashTable *symbols,
                                    GError **error) {
    struct progress progress = progress_start();
    options.only_count_events = true;
    options.only_total_gauges = !wishes->watch;
    options.on_progress = progress_update;
    options.context = &progress;
    struct trace *trace = trace_open(path, &options, error);
    if (!trace) {
        return NULL;
    }
    struct summary *summary = summary_new(trace);
    summary_wish(summary, wishes);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        if (wishes->watch) {
            wishes->watch(wishes->context, summary, batch, count);
        }
        summary_add(summary, batch, count);
    }
    symbols_resolve(trace, symbols);
    summary_finish(summary);
    progress_erase(&progress);
    return summary;
}

struct summary *summary_of_file(const char *path, struct read_options options,
                                const struct summary_wishes *wishes, GError **error) {
    return read_summary(path, options, wishes, NULL, error);
}

bool files_are_distinct(char *const *paths, size_t count, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t index = 0; index < count; index++) {
        struct stat file;
        char *path = paths[index];
        if (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file)) {
            continue;
        }
        g_autofree char *identity =
            g_strdup_printf("%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
        const char *earlier = g_hash_table_lookup(seen, identity);
        if (earlier) {
            return fail(error, "%s and %s are the same file, which would count twice", earlier,
                        path);
        }
        g_hash_table_insert(seen, g_steal_pointer(&identity), path);
    }
    return true;
}

struct summary *summary_of_files(char *const *paths, size_t count, struct read_options options,
                                 const struct summary_wishes *wishes, GError **error) {
    if (count == 1) {
        return summary_of_file(paths[0], options, wishes, error);
    }
    if (!files_are_distinct(paths, count, error)) {
        return NULL;
    }
    g_autoptr(GHashTable) symbols = symbols_cache_new();
    struct combination *combination = combination_new();
    for (size_t index = 0; index < count; index++) {
        struct summary *summary =
            read_summary(paths[index], options, &(struct summary_wishes){0}, symbols, error);
        if (!summary) {
            summary_of_file_free(combination_finish(combination));
            return NULL;
        }
        combination_add(combination, summary, paths[index], warnings_of_summary(summary));
        summary_of_file_free(summary);
    }
    return combination_finish(combination);
}

void summary_of_file_free(struct summary *summary) {
    struct trace *trace = (struct trace *)summary->trace;
    summary_free(summary);
    trace_free(trace);
}

void warn_if_redirected(const GPtrArray *warnings, FILE *out) {
    if (out == stdout && !isatty(STDOUT_FILENO)) {
        warnings_print(warnings, stderr);
    }
}

bool output_is_written(FILE *out, GError **error) {
    return (fflush(out) == 0 && !ferror(out)) ||
           fail(error, "cannot write the report: %s", g_strerror(errno));
}

static bool print_and_free(struct summary *summary, summary_printer *print, FILE *out,
                           GError **error) {
    if (!summary) {
        return false;
    }
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    warn_if_redirected(warnings, out);
    print(summary, out);
    const bool written = output_is_written(out, error);
    summary_of_file_free(summary);
    return written;
}

bool summarise_file(const char *path, struct read_options options, summary_printer *print,
                    FILE *out, GError **error) {
    return print_and_free(summary_of_file(path, options, &(struct summary_wishes){0}, error), print,
                          out, error);
}

bool summarise_files(char *const *paths, size_t count, struct read_options options,
                     summary_printer *print, FILE *out, GError **error) {
    return print_and_free(
        summary_of_files(paths, count, options, &(struct summary_wishes){0}, error), print, out,
        error);
}
