#include "cli/summarise.h"

#include "base/error.h"
#include "cli/progress.h"
#include "read/open.h"

#include <errno.h>

static struct summary *read_summary(struct trace *trace, struct progress *progress) {
    struct summary *summary = summary_new(trace);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        summary_add(summary, batch, count);
    }
    summary_finish(summary);
    progress_erase(progress);
    return summary;
}

bool summarise_file(const char *path, summary_printer *print, FILE *out, GError **error) {
    struct progress progress = progress_start();
    const struct read_options options = {
        .only_count_events = true, .on_progress = progress_update, .context = &progress};
    struct trace *trace = trace_open(path, &options, error);
    if (!trace) {
        return false;
    }
    struct summary *summary = read_summary(trace, &progress);
    print(summary, out);
    bool written = (fflush(out) == 0 && !ferror(out)) ||
                   fail(error, "cannot write the report: %s", g_strerror(errno));
    summary_free(summary);
    trace_free(trace);
    return written;
}
