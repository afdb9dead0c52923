#include "cli/export_timeline.h"

#include "base/error.h"
#include "cli/output_file.h"
#include "cli/output_folder.h"
#include "cli/progress.h"
#include "present/export/writers.h"
#include "present/warnings.h"

static struct trace *open_trace(const struct export_request *request, struct progress *progress,
                                GError **error) {
    struct read_options options = request->reading;
    options.on_progress = progress_update;
    options.context = progress;
    struct trace *trace = trace_open(request->inputs[0], &options, error);
    progress_erase(progress);
    return trace;
}

/* Takes over the writer. The summary is there for its warnings, which are then the report's. */
static bool write_timeline(const struct export_request *request, struct trace *trace,
                           struct progress *progress, struct track_writer *writer, FILE *out,
                           GError **error) {
    /* Bytes come in large blocks, which a second buffer would only split. */
    setvbuf(out, NULL, _IONBF, 0);
    struct tracks *tracks = tracks_new(trace, writer, out);
    struct summary *summary = summary_new(trace);
    const struct record *batch = NULL;
    bool fine = true;
    for (size_t count = 0; fine && (count = trace_read(trace, &batch)) > 0;) {
        progress_update(progress, trace);
        summary_add(summary, batch, count);
        fine = tracks_add(tracks, batch, count) || output_failure(request->output, error);
    }
    progress_erase(progress);
    if (fine) {
        summary_finish(summary);
        g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
        notes_print(trace, stderr);
        warnings_print(warnings, stderr);
        fine = tracks_are_empty(tracks)
                   ? fail(error, "%s has no events, phases or samples to put on a timeline",
                          request->inputs[0])
                   : tracks_finish(tracks, warnings) || output_failure(request->output, error);
    }
    summary_free(summary);
    tracks_free(tracks);
    return fine;
}

static bool export_file(const struct export_request *request,
                        struct track_writer *(*new_writer)(const struct trace *), GError **error) {
    struct output_file file;
    if (!output_file_open(&file, request->output, request->inputs, 1, error)) {
        return false;
    }
    struct progress progress = progress_start();
    struct trace *trace = open_trace(request, &progress, error);
    const bool fine =
        trace && write_timeline(request, trace, &progress, new_writer(trace), file.stream, error) &&
        output_file_finish(&file, error);
    output_file_abandon(&file);
    g_clear_pointer(&trace, trace_free);
    return fine;
}

bool export_perfetto(const struct export_request *request, GError **error) {
    return output_may_be_binary(request->output, error) &&
           export_file(request, perfetto_writer_new, error);
}

bool export_chrome(const struct export_request *request, GError **error) {
    return export_file(request, chrome_writer_new, error);
}

static bool close_if_open(FILE *stream, const char *path, bool fine, GError **error) {
    return stream && output_close(stream, path, fine ? error : NULL) && fine;
}

bool export_ctf(const struct export_request *request, GError **error) {
    struct output_folder folder;
    if (!output_folder_open(&folder, request->output, request->inputs, 1, error)) {
        return false;
    }
    struct progress progress = progress_start();
    struct trace *trace = open_trace(request, &progress, error);
    FILE *metadata = trace ? output_folder_add(&folder, "metadata", error) : NULL;
    FILE *stream = metadata ? output_folder_add(&folder, "stream", error) : NULL;
    bool fine = stream && write_timeline(request, trace, &progress, ctf_writer_new(trace, metadata),
                                         stream, error);
    fine = close_if_open(stream, request->output, fine, error);
    fine = close_if_open(metadata, request->output, fine, error);
    fine = fine && output_folder_finish(&folder, error);
    output_folder_abandon(&folder);
    g_clear_pointer(&trace, trace_free);
    return fine;
}
