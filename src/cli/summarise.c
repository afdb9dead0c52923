#include "cli/summarise.h"

#include "base/error.h"
#include "cli/progress.h"
#include "present/warnings.h"
#include "read/symbols/resolve.h"

#include <errno.h>
#include <unistd.h>

struct summary *summary_of_file(const char *path, struct read_options options,
                                const struct summary_wishes *wishes, GError **error) {
    struct progress progress = progress_start();
    options.only_count_events = true;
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
        summary_add(summary, batch, count);
    }
    symbols_resolve(trace, NULL);
    summary_finish(summary);
    progress_erase(&progress);
    return summary;
}

struct summary *summary_of_files(char *const *paths, size_t count, struct read_options options,
                                 const struct summary_wishes *wishes, GError **error) {
    if (count != 1) {
        fail(error, "give one trace");
        return NULL;
    }
    return summary_of_file(paths[0], options, wishes, error);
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

bool summarise_file(const char *path, struct read_options options, summary_printer *print,
                    FILE *out, GError **error) {
    struct summary *summary = summary_of_file(path, options, &(struct summary_wishes){0}, error);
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
