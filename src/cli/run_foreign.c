#include "cli/run_foreign.h"

#include "cli/run_ghc.h"
#include "cli/run_mps.h"
#include "cli/run_ocaml.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct foreign_runtime runtimes[] = {
    {run_mps_prepare, NULL},
    {run_eventlog_prepare, run_eventlog_finish},
    {run_rings_prepare, run_rings_finish},
    {run_ghc_prepare, NULL},
};

struct adopted_file {
    char *path;
    struct stat before;
};

/* All zero for anything but a regular file. */
static struct stat status_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status : (struct stat){0};
}

struct foreign_run *foreign_run_start(const char *output, uint64_t id, const char *program,
                                      char ***environment, char ***arguments) {
    g_autofree char *parent = g_path_get_dirname(output);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *name = g_strdup_printf("tickmark-%016" PRIx64, id);
    struct foreign_run *run = g_new(struct foreign_run, 1);
    *run = (struct foreign_run){
        .program = program,
        .environment = environment,
        .arguments = arguments,
        .stem = g_build_filename(g_path_is_absolute(parent) ? "/" : current, parent, name, NULL),
        .adopted = g_array_new(FALSE, FALSE, sizeof(struct adopted_file)),
        .states = g_new0(void *, G_N_ELEMENTS(runtimes)),
    };
    *environment = g_environ_setenv(*environment, "TICKMARK_STEM", run->stem, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        run->states[i] = runtimes[i].prepare(run);
    return run;
}

void foreign_run_adopt(struct foreign_run *run, const char *path) {
    struct adopted_file file = {g_strdup(path), status_of(path)};
    g_array_append_val(run->adopted, file);
}

void foreign_run_adopt_new(struct foreign_run *run, const char *path) {
    struct adopted_file file = {.path = g_strdup(path)};
    g_array_append_val(run->adopted, file);
}

static void copy_file(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t count = target < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(target, source, NULL, 1 << 30);
    if (count < 0) {
        fprintf(stderr, "tickmark: cannot copy %s: %s\n", from, g_strerror(errno));
        unlink(to);
    }
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
}

static void copy_adopted(const struct foreign_run *run) {
    for (guint i = 0; i < run->adopted->len; i++) {
        const struct adopted_file *file = &g_array_index(run->adopted, struct adopted_file, i);
        const struct stat now = status_of(file->path);
        g_autofree char *copy = g_strdup_printf("%s.copy%u", run->stem, i);
        if (now.st_size && (now.st_size != file->before.st_size ||
                            memcmp(&now.st_ctim, &file->before.st_ctim, sizeof now.st_ctim) != 0))
            copy_file(file->path, copy);
        g_free(file->path);
    }
}

static GPtrArray *gather(const char *stem) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *parent = g_path_get_dirname(stem);
    g_autofree char *name = g_path_get_basename(stem);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(entry, name))
            continue;
        g_autofree char *path = g_build_filename(parent, entry, NULL);
        /* No runtime makes a link. */
        if (status_of(path).st_size && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            fchmodat(AT_FDCWD, path, 0600, AT_SYMLINK_NOFOLLOW);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        } else {
            unlink(path);
        }
    }
    return paths;
}

GPtrArray *foreign_run_finish(struct foreign_run *run) {
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
        if (runtimes[i].finish && run->states[i])
            runtimes[i].finish(run, run->states[i]);
    }
    copy_adopted(run);
    GPtrArray *paths = gather(run->stem);
    g_array_unref(run->adopted);
    g_free(run->states);
    g_free(run->stem);
    g_free(run);
    return paths;
}
