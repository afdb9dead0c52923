#include "cli/run_traces.h"

#include "base/error.h"
#include "format/layout.h"
#include "read/open.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct run_trace *trace_at(GArray *traces, guint index) {
    return &g_array_index(traces, struct run_trace, index);
}

static void add_if_of_run(GArray *traces, const char *path, uint64_t run) {
    struct {
        struct file_header file;
        struct chunk_header chunk;
        struct process_chunk process;
    } start;
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return;
    bool of_run = fread(&start, sizeof start, 1, file) == 1 &&
                  memcmp(start.file.magic, FILE_MAGIC, sizeof start.file.magic) == 0 &&
                  start.chunk.kind == CHUNK_PROCESS && start.process.run == run;
    fclose(file);
    if (of_run) {
        struct run_trace trace = {.path = g_strdup(path), .pid = start.process.pid};
        g_array_append_val(traces, trace);
    }
}

static void add_siblings(GArray *traces, const char *path, uint64_t run) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(entry, name))
            continue;
        const char *suffix = entry + strlen(name);
        if (!g_regex_match_simple("^\\.[0-9]+\\.[0-9]+$", suffix, G_REGEX_RAW, 0))
            continue;
        g_autofree char *sibling = g_strconcat(path, suffix, NULL);
        add_if_of_run(traces, sibling, run);
    }
}

/* A trace that cannot be read counts as empty; its summary gives the cause. */
static void count_records(struct run_trace *counted) {
    struct trace *trace =
        trace_open(counted->path, &(struct read_options){.only_count_events = true}, NULL);
    if (!trace)
        return;
    const struct record *batch;
    for (size_t count; (count = trace_read(trace, &batch)) > 0;) {
        for (size_t i = 0; i < count; i++) {
            counted->records += batch[i].role != ROLE_EVENT;
            counted->collections += batch[i].role == ROLE_COLLECTION;
        }
    }
    for (guint i = 0; i < trace->types->len; i++)
        counted->records += ((struct record_type *)trace->types->pdata[i])->event_count;
    for (guint i = 0; i < trace->profile.sites->len; i++)
        counted->allocated_bytes += profile_site(&trace->profile, i)->allocated.bytes;
    trace_free(trace);
}

static int compare_importance(const void *left_trace, const void *right_trace, void *program_pid) {
    const struct run_trace *left = left_trace;
    const struct run_trace *right = right_trace;
    uint64_t pid = *(const uint64_t *)program_pid;
    if ((left->pid == pid) != (right->pid == pid))
        return left->pid == pid ? -1 : 1;
    if (!pid && left->allocated_bytes != right->allocated_bytes)
        return left->allocated_bytes > right->allocated_bytes ? -1 : 1;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return strcmp(left->path, right->path);
}

static void clear_trace(void *trace) { g_free(((struct run_trace *)trace)->path); }

GArray *run_traces_find(const char *path, uint64_t run, uint64_t pid) {
    GArray *traces = g_array_new(FALSE, FALSE, sizeof(struct run_trace));
    g_array_set_clear_func(traces, clear_trace);
    add_if_of_run(traces, path, run);
    add_siblings(traces, path, run);
    for (guint i = 0; traces->len > 1 && i < traces->len; i++)
        count_records(trace_at(traces, i));
    g_array_sort_with_data(traces, compare_importance, &pid);
    return traces;
}

static bool move(struct run_trace *trace, const char *path, GError **error) {
    if (rename(trace->path, path) != 0)
        return fail(error, "cannot move %s to %s: %s", trace->path, path, g_strerror(errno));
    g_free(trace->path);
    trace->path = g_strdup(path);
    return true;
}

static bool move_aside(struct run_trace *trace, const char *main_path, GError **error) {
    for (unsigned number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s.%" PRIu64 ".%u", main_path, trace->pid, number);
        if (access(path, F_OK) != 0)
            return move(trace, path, error);
    }
}

struct foreign_file {
    const char *path;
    uint64_t pid;
    uint64_t turn; /* among the programs of the run's own process; 0 for those of others */
    uint64_t size;
};

static uint64_t pid_stated_in(const char *path) {
    struct trace *trace = trace_open(path, &(struct read_options){0}, NULL);
    const uint64_t pid = trace ? trace->pid : 0;
    g_clear_pointer(&trace, trace_free);
    return pid;
}

static struct foreign_file describe(const char *path, uint64_t program_pid, bool is_only_trace) {
    g_autofree char *name = g_path_get_basename(path);
    char *rest = strchr(name, '.');
    uint64_t pid = rest ? g_ascii_strtoull(rest + 1, &rest, 10) : 0;
    const uint64_t number = pid && *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    pid = pid || is_only_trace ? pid : pid_stated_in(path);
    struct stat status;
    return (struct foreign_file){path, pid ? pid : program_pid, pid == program_pid ? number + 1 : 0,
                                 stat(path, &status) == 0 ? (uint64_t)status.st_size : 0};
}

static int compare_files(const void *left_file, const void *right_file) {
    const struct foreign_file *left = left_file;
    const struct foreign_file *right = right_file;
    if (left->turn != right->turn)
        return left->turn > right->turn ? -1 : 1;
    return (left->size < right->size) - (left->size > right->size);
}

bool run_traces_add(GArray *traces, const GPtrArray *files, const char *path, uint64_t pid,
                    GError **error) {
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct foreign_file));
    for (guint i = 0; i < files->len; i++) {
        const struct foreign_file file =
            describe(files->pdata[i], pid, traces->len + files->len == 1);
        g_array_append_val(sorted, file);
    }
    g_array_sort(sorted, compare_files);
    for (guint i = 0; i < sorted->len; i++) {
        const struct foreign_file *file = &g_array_index(sorted, struct foreign_file, i);
        struct run_trace added = {.path = g_strdup(file->path), .pid = file->pid};
        g_array_append_val(traces, added);
        struct run_trace *trace = trace_at(traces, traces->len - 1);
        if (traces->len > 1)
            count_records(trace);
        if (!(traces->len > 1 ? move_aside(trace, path, error) : move(trace, path, error)))
            return false;
    }
    return true;
}

bool run_traces_promote(GArray *traces, const char *path, GError **error) {
    struct run_trace *main_trace = trace_at(traces, 0);
    if (strcmp(main_trace->path, path) == 0)
        return true;
    for (guint i = 1; i < traces->len; i++) {
        if (strcmp(trace_at(traces, i)->path, path) == 0 &&
            !move_aside(trace_at(traces, i), path, error))
            return false;
    }
    if (access(path, F_OK) == 0)
        return fail(error, "%s now holds a file that is not of this run, and stays as it is", path);
    return move(main_trace, path, error);
}
