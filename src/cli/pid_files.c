#include "cli/pid_files.h"

#include <stdint.h>

void pid_files_init(struct pid_files *files, const char *folder, const char *prefix,
                    const char *suffix) {
    *files = (struct pid_files){g_strdup(folder), g_strdup(prefix), suffix,
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GPtrArray) present = pid_files_list(files);
    for (guint index = 0; index < present->len; index++) {
        g_hash_table_add(files->taken, g_strdup(present->pdata[index]));
    }
}

void pid_files_clear(struct pid_files *files) {
    g_free(files->folder);
    g_free(files->prefix);
    g_hash_table_unref(files->taken);
}

pid_t pid_files_pid(const struct pid_files *files, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    if (!g_str_has_prefix(name, files->prefix)) {
        return 0;
    }
    char *rest = NULL;
    const uint64_t pid = g_ascii_strtoull(name + strlen(files->prefix), &rest, 10);
    return pid <= INT_MAX && g_str_equal(rest, files->suffix) ? (pid_t)pid : 0;
}

GPtrArray *pid_files_list(const struct pid_files *files) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(files->folder, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path =
            pid_files_pid(files, name) ? g_build_filename(files->folder, name, NULL) : NULL;
        if (path && !g_hash_table_contains(files->taken, path) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return paths;
}
