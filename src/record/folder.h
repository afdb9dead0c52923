/* Reaches a trace's folder without passing through anything that another user has planted. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Opens the folder that holds the absolute `path`, for calls such as openat, and points `name` at
   the rest of the path. Returns -1, with errno, if it cannot; ELOOP tells of a planted link. */
int tmk_folder_open(const char *path, const char **name);

/* Whether `entry` belongs to none of this user, root and the owner of the folder that holds it. */
bool tmk_folder_entry_is_planted(int folder, const struct stat *entry);
