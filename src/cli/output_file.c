#include "cli/output_file.h"

#include "base/error.h"
#include "cli/leftovers.h"
#include "read/open.h"
#include "read/symbols/elf_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_dash(const char *path) { return strcmp(path, "-") == 0; }

static bool look_up(const char *path, int standard_descriptor, struct stat *status) {
    return (is_dash(path) ? fstat(standard_descriptor, status) : stat(path, status)) == 0;
}

static bool is_same_file(const struct stat *status, const char *path, int standard_descriptor) {
    struct stat other;
    return look_up(path, standard_descriptor, &other) && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

bool output_spares_inputs(const char *path, char *const *inputs, size_t input_count,
                          GError **error) {
    struct stat status;
    const bool regular = look_up(path, STDOUT_FILENO, &status) && S_ISREG(status.st_mode);
    for (size_t index = 0; regular && index < input_count; index++) {
        if (is_same_file(&status, inputs[index], STDIN_FILENO)) {
            return fail(error, "the output would overwrite the input %s",
                        is_dash(inputs[index]) ? path : inputs[index]);
        }
    }
    return true;
}

bool output_failure(const char *path, GError **error) {
    return fail(error, "cannot write %s: %s", is_dash(path) ? "standard output" : path,
                g_strerror(errno));
}

bool output_close(FILE *stream, const char *path, GError **error) {
    const bool written = (fflush(stream) == 0 && !ferror(stream)) || output_failure(path, error);
    const bool closed = stream == stdout || fclose(stream) == 0;
    return written && (closed || output_failure(path, error));
}

/* Where the links lead, even if nothing is there yet. The system has found no loop in them. */
static char *follow_links(const char *path) {
    enum { LINK_LIMIT = 40 };
    char *current = g_strdup(path);
    for (int step = 0; step < LINK_LIMIT; step++) {
        g_autofree char *target = g_file_read_link(current, NULL);
        if (!target) {
            break;
        }
        g_autofree char *folder = g_path_get_dirname(current);
        g_free(current);
        current =
            g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return current;
}

/* `older` is the file that it will replace, or NULL. */
static FILE *open_temporary(struct output_file *file, const struct stat *older) {
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *name = g_build_filename(folder, ".tickmark-XXXXXX", NULL);
    const mode_t mode = older ? older->st_mode & ACCESSPERMS : DEFFILEMODE;
    const sigset_t held = leftovers_hold();
    const int descriptor = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, (int)mode);
    if (descriptor >= 0) {
        file->temporary = g_steal_pointer(&name);
        leftovers_add(file->temporary);
        if (older) {
            fchmod(descriptor, mode);
        }
    }
    leftovers_release(&held);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

/* Gives NULL, with errno, if it cannot. */
static FILE *open_stream(struct output_file *file, const char *path) {
    struct stat status;
    const bool exists = look_up(path, STDOUT_FILENO, &status);
    if (!exists && (errno != ENOENT || !*path)) {
        return NULL;
    }
    /* Such as /dev/stdout, which the shell may have opened for appending. */
    if (exists && is_same_file(&status, "-", STDOUT_FILENO)) {
        return stdout;
    }
    if (exists && !S_ISREG(status.st_mode)) {
        return fopen(path, "we");
    }
    if (exists && access(path, W_OK) != 0) {
        return NULL;
    }
    g_free(file->path);
    file->path = follow_links(path);
    return open_temporary(file, exists ? &status : NULL);
}

static bool is_program(const char *path) {
    const char *problem = NULL;
    Elf *file = elf_file_unchecked(path, &problem);
    const bool found = file;
    elf_end(file);
    return found;
}

/* Such a file is named by mistake, as when the output's name is forgotten before a wildcard. */
static bool spares_traces_and_programs(const char *path, GError **error) {
    const bool regular = !is_dash(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return !regular || !(trace_is_at(path) || is_program(path)) ||
           fail(error, "the output would overwrite %s, which is a trace or a program", path);
}

bool output_file_open(struct output_file *file, const char *path, char *const *inputs,
                      size_t input_count, GError **error) {
    *file = (struct output_file){.path = g_strdup(path)};
    if (output_spares_inputs(path, inputs, input_count, error) &&
        spares_traces_and_programs(path, error)) {
        file->stream = open_stream(file, path);
        if (file->stream) {
            return true;
        }
        output_failure(path, error);
    }
    output_file_abandon(file);
    return false;
}

bool output_file_finish(struct output_file *file, GError **error) {
    bool fine = output_close(g_steal_pointer(&file->stream), file->path, error);
    if (fine && file->temporary) {
        const sigset_t held = leftovers_hold();
        fine = rename(file->temporary, file->path) == 0 || output_failure(file->path, error);
        if (fine) {
            leftovers_forget(file->temporary);
            g_clear_pointer(&file->temporary, g_free);
        }
        leftovers_release(&held);
    }
    output_file_abandon(file);
    return fine;
}

void output_file_abandon(struct output_file *file) {
    if (file->stream && file->stream != stdout) {
        fclose(file->stream);
    }
    if (file->temporary) {
        const sigset_t held = leftovers_hold();
        unlink(file->temporary);
        leftovers_forget(file->temporary);
        leftovers_release(&held);
    }
    g_free(file->temporary);
    g_free(file->path);
    *file = (struct output_file){0};
}

bool output_may_be_binary(const char *path, GError **error) {
    return !is_dash(path) || !isatty(STDOUT_FILENO) ||
           fail(error, "this format is binary, so it cannot go to a terminal");
}
