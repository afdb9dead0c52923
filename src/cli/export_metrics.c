#include "cli/export_metrics.h"

#include "base/error.h"
#include "cli/output_file.h"
#include "cli/summarise.h"
#include "present/escape.h"
#include "present/metrics/metrics.h"
#include "present/warnings.h"
#include "read/follow.h"

#include <sys/stat.h>

/* However long the interval, the trace is read this often: the program may have ended, and flight
   mode overwrites what is not read. */
enum { LONGEST_SLEEP_US = 500 * 1000 };

struct job {
    const struct export_request *request;
    struct exposition *exposition;
    unsigned warnings_shown;
};

static bool open_output(const struct job *job, struct output_file *file, GError **error) {
    const struct export_request *request = job->request;
    if (!output_file_open(file, request->output, request->inputs, request->input_count, error)) {
        return false;
    }
    /* node_exporter runs as another user, and reads the files that have this ending. */
    struct stat status;
    if (file->temporary && g_str_has_suffix(request->output, ".prom") &&
        fstat(fileno(file->stream), &status) == 0) {
        fchmod(fileno(file->stream), (status.st_mode & ACCESSPERMS) | S_IRGRP | S_IROTH);
    }
    return true;
}

static bool write_output(struct job *job, const struct summary *summary, bool running,
                         GError **error) {
    struct output_file file;
    if (!open_output(job, &file, error)) {
        return false;
    }
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    /* The figures in a warning may change with every refresh. */
    if (!running || warnings->len > job->warnings_shown) {
        warnings_print(warnings, stderr);
        job->warnings_shown = warnings->len;
    }
    metrics_add(job->exposition, summary, warnings->len, running);
    exposition_print(job->exposition, file.stream);
    return output_file_finish(&file, error);
}

static bool write_once(struct job *job, GError **error) {
    const struct export_request *request = job->request;
    struct summary *summary =
        summary_of_files(request->inputs, request->input_count, request->reading,
                         &(struct summary_wishes){0}, error);
    if (!summary) {
        return false;
    }
    notes_print(summary->trace, stderr);
    const bool written = write_output(job, summary, false, error);
    summary_of_file_free(summary);
    return written;
}

/* Returns the first state other than waiting. */
static enum follow_state await_trace(struct follower *follower, const char *path, GError **error) {
    enum follow_state state = follower_refresh(follower, error);
    if (state == FOLLOW_WAITING) {
        g_autofree char *shown = escape_string(path, ESCAPE_BARE);
        fprintf(stderr, "tickmark: waiting for a program to write %s\n", shown);
    }
    for (; state == FOLLOW_WAITING; state = follower_refresh(follower, error)) {
        g_usleep(LONGEST_SLEEP_US / 5);
    }
    return state;
}

static bool refresh_until_ended(struct job *job, struct follower *follower, enum follow_state state,
                                struct summary *summary, GError **error) {
    const int64_t every_us = (int64_t)(job->request->interval_ns / 1000);
    for (int64_t due_us = 0; state != FOLLOW_FAILED; state = follower_refresh(follower, error)) {
        const struct record *batch = NULL;
        for (size_t count = 0; (count = trace_read(follower_trace(follower), &batch)) > 0;) {
            summary_add(summary, batch, count);
        }
        if (state == FOLLOW_ENDED) {
            summary_finish(summary);
            notes_print(summary->trace, stderr);
            return write_output(job, summary, false, error);
        }
        const int64_t now_us = g_get_monotonic_time();
        if (now_us >= due_us) {
            const struct summary so_far = summary_so_far(summary);
            if (!write_output(job, &so_far, true, error)) {
                return false;
            }
            due_us = now_us + every_us;
        }
        g_usleep((gulong)MIN(due_us - now_us, (int64_t)LONGEST_SLEEP_US));
    }
    return false;
}

static bool keep_fresh(struct job *job, GError **error) {
    const struct export_request *request = job->request;
    struct read_options reading = request->reading;
    reading.only_count_events = true;
    struct follower *follower = follower_new(request->inputs[0], &reading);
    const enum follow_state state = await_trace(follower, request->inputs[0], error);
    bool fine = state != FOLLOW_FAILED;
    if (fine) {
        struct summary *summary = summary_new(follower_trace(follower));
        /* The metrics need no percentiles, and so no memory for each pause. */
        distribution_coarsen(&summary->pauses.all.durations);
        fine = refresh_until_ended(job, follower, state, summary, error);
        summary_free(summary);
    }
    follower_free(follower);
    return fine;
}

/* Finds a bad output before a long read or wait does. */
static bool check_request(const struct job *job, GError **error) {
    const struct export_request *request = job->request;
    if (request->interval_ns && request->input_count > 1) {
        return fail(error,
                    "--interval follows one trace; export each by itself, with a --label that "
                    "tells it from the others");
    }
    struct stat status;
    if (strcmp(request->output, "-") == 0 ||
        (stat(request->output, &status) == 0 && !S_ISREG(status.st_mode))) {
        return !request->interval_ns ||
               fail(error, "--interval needs a file that it can replace, not %s", request->output);
    }
    struct output_file file;
    if (!open_output(job, &file, error)) {
        return false;
    }
    output_file_abandon(&file);
    return true;
}

static bool export_metrics(const struct export_request *request, enum dialect dialect,
                           GError **error) {
    struct job job = {.request = request, .exposition = exposition_new(dialect)};
    const bool fine = metrics_take_labels(job.exposition, request->labels, error) &&
                      check_request(&job, error) &&
                      (request->interval_ns ? keep_fresh : write_once)(&job, error);
    exposition_free(job.exposition);
    return fine;
}

bool export_openmetrics(const struct export_request *request, GError **error) {
    return export_metrics(request, DIALECT_OPENMETRICS, error);
}

bool export_prometheus(const struct export_request *request, GError **error) {
    return export_metrics(request, DIALECT_PROMETHEUS, error);
}
