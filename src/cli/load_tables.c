#include "cli/load_tables.h"

#include "base/error.h"
#include "cli/progress.h"
#include "present/warnings.h"
#include "read/symbols/resolve.h"

bool sink_is_sound(const struct table_sink *sink, GError **error) {
    return !sink->error || fail(error, "%s", sink->error->message);
}

bool load_tables(struct tables *tables, struct table_sink *sink, const char *path,
                 struct read_options options, GError **error) {
    struct progress progress = progress_start();
    options.on_progress = progress_update;
    options.context = &progress;
    struct trace *trace = sink_is_sound(sink, error) ? trace_open(path, &options, error) : NULL;
    if (!trace) {
        progress_erase(&progress);
        return false;
    }
    struct summary *summary = summary_new(trace);
    tables_start(tables, trace);
    const struct record *batch = NULL;
    for (size_t count = 0; !sink->error && (count = trace_read(trace, &batch)) > 0;) {
        summary_add(summary, batch, count);
        tables_add(tables, batch, count);
        progress_update(&progress, trace);
    }
    progress_erase(&progress);
    if (!sink->error) {
        if (tables_need_symbols(tables)) {
            symbols_resolve(trace, NULL);
        }
        summary_finish(summary);
        g_autoptr(GPtrArray) warnings = tables_finish(tables, summary);
        warnings_print(warnings, stderr);
        notes_print(trace, stderr);
    }
    summary_free(summary);
    trace_free(trace);
    return sink_is_sound(sink, error);
}
