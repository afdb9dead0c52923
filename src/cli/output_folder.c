#include "cli/output_folder.h"

#include "base/error.h"
#include "cli/leftovers.h"
#include "cli/output_file.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static const char list_name[] = ".tickmark-files";

static GStrv read_list(const char *folder) {
    g_autofree char *path = g_build_filename(folder, list_name, NULL);
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

static const char *last_part(const char *path) { return strrchr(path, '/') + 1; }

/* A file's line in the list. Once somebody has changed or replaced the file, it is theirs. */
static char *describe_file(const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    return g_strdup_printf("%jd %jd.%09ld %s", (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           last_part(path));
}

static bool find_older_files(struct output_folder *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder->path, 0, NULL);
    if (!listing) {
        return output_failure(folder->path, error);
    }
    g_auto(GStrv) listed = read_list(folder->path);
    g_ptr_array_set_size(folder->older, 0);
    for (const char *name = NULL; (name = g_dir_read_name(listing));) {
        if (*name == '.') {
            continue;
        }
        char *path = g_build_filename(folder->path, name, NULL);
        g_ptr_array_add(folder->older, path);
        g_autofree char *line = describe_file(path);
        if (!g_strv_contains((const char *const *)listed, line)) {
            return fail(error,
                        "%s holds %s, which no export wrote, or which has changed since; name a "
                        "new or empty folder",
                        folder->path, name);
        }
    }
    return true;
}

static bool make_folders(struct output_folder *folder, GError **error) {
    g_autofree char *name = g_build_filename(folder->path, ".tickmark-XXXXXX", NULL);
    const sigset_t held = leftovers_hold();
    folder->created = mkdir(folder->path, ACCESSPERMS) == 0;
    const bool made = ((folder->created || errno == EEXIST) && g_mkdtemp(name)) ||
                      output_failure(folder->path, error);
    if (folder->created) {
        leftovers_add(folder->path);
    }
    if (made) {
        folder->temporary = g_steal_pointer(&name);
        leftovers_add(folder->temporary);
    }
    leftovers_release(&held);
    return made;
}

bool output_folder_open(struct output_folder *folder, const char *path, char *const *inputs,
                        size_t input_count, GError **error) {
    *folder = (struct output_folder){0};
    if (strcmp(path, "-") == 0) {
        return fail(error, "this format is a folder of files, so it cannot go to standard output");
    }
    folder->path = g_strdup(path);
    folder->older = g_ptr_array_new_with_free_func(g_free);
    folder->staged = g_ptr_array_new_with_free_func(g_free);
    bool fine = output_spares_inputs(path, inputs, input_count, error) &&
                make_folders(folder, error) && find_older_files(folder, error);
    for (guint index = 0; fine && index < folder->older->len; index++) {
        fine = output_spares_inputs(folder->older->pdata[index], inputs, input_count, error);
    }
    if (!fine) {
        output_folder_abandon(folder);
    }
    return fine;
}

static FILE *open_staged(const struct output_folder *folder, const char *name, const char *mode,
                         GError **error) {
    g_autofree char *path = g_build_filename(folder->temporary, name, NULL);
    FILE *stream = fopen(path, mode);
    if (!stream) {
        fail(error, "cannot write %s in %s: %s", name, folder->path, g_strerror(errno));
    }
    return stream;
}

FILE *output_folder_add(struct output_folder *folder, const char *name, GError **error) {
    const sigset_t held = leftovers_hold();
    FILE *stream = open_staged(folder, name, "wxe", error);
    if (stream) {
        char *path = g_build_filename(folder->temporary, name, NULL);
        g_ptr_array_add(folder->staged, path);
        leftovers_add(path);
    }
    leftovers_release(&held);
    return stream;
}

FILE *output_folder_reopen(struct output_folder *folder, const char *name, GError **error) {
    return open_staged(folder, name, "ae", error);
}

static bool add_list(struct output_folder *folder, GError **error) {
    const guint count = folder->staged->len;
    FILE *list = output_folder_add(folder, list_name, error);
    for (guint index = 0; list && index < count; index++) {
        g_autofree char *line = describe_file(folder->staged->pdata[index]);
        fprintf(list, "%s\n", line);
    }
    return list && output_close(list, folder->path, error);
}

/* The list goes first, so that whatever a crash leaves is still known to be an export's. */
static bool replace_files(const struct output_folder *folder, GError **error) {
    for (guint index = 0; index < folder->older->len; index++) {
        if (unlink(folder->older->pdata[index]) != 0) {
            return output_failure(folder->older->pdata[index], error);
        }
    }
    for (guint index = folder->staged->len; index-- > 0;) {
        const char *staged = folder->staged->pdata[index];
        g_autofree char *path = g_build_filename(folder->path, last_part(staged), NULL);
        if (rename(staged, path) != 0) {
            return output_failure(path, error);
        }
    }
    return true;
}

bool output_folder_finish(struct output_folder *folder, GError **error) {
    const sigset_t held = leftovers_hold();
    /* A file may have come since the folder was opened. */
    const bool fine =
        find_older_files(folder, error) && add_list(folder, error) && replace_files(folder, error);
    folder->created &= !fine;
    output_folder_abandon(folder);
    leftovers_release(&held);
    return fine;
}

void output_folder_abandon(struct output_folder *folder) {
    if (!folder->path) {
        return;
    }
    const sigset_t held = leftovers_hold();
    for (guint index = folder->staged->len; index-- > 0;) {
        unlink(folder->staged->pdata[index]);
        leftovers_forget(folder->staged->pdata[index]);
    }
    if (folder->temporary) {
        rmdir(folder->temporary);
        leftovers_forget(folder->temporary);
    }
    if (folder->created) {
        rmdir(folder->path);
    }
    leftovers_forget(folder->path);
    leftovers_release(&held);
    g_ptr_array_unref(folder->staged);
    g_ptr_array_unref(folder->older);
    g_free(folder->temporary);
    g_free(folder->path);
    *folder = (struct output_folder){0};
}
