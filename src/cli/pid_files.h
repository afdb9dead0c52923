/* Files that a runtime names after its process, and that appear in a folder during a run. */
#pragma once

#include <glib.h>
#include <sys/types.h>

struct pid_files {
    char *folder;
    char *prefix;
    const char *suffix;
    GHashTable *taken; /* of paths */
};

/* Those that are there already count as taken. */
void pid_files_init(struct pid_files *files, const char *folder, const char *prefix,
                    const char *suffix);
void pid_files_clear(struct pid_files *files);

/* The paths of those that are not taken. */
GPtrArray *pid_files_list(const struct pid_files *files);

/* 0 if the path is not one of the pattern. */
pid_t pid_files_pid(const struct pid_files *files, const char *path);
