#include "record/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* O_PATH needs no permission to list the folder. */
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

bool tmk_folder_entry_is_planted(int folder, const struct stat *entry) {
    struct stat holder;
    return entry->st_uid != geteuid() && entry->st_uid != 0 &&
           (fstat(folder, &holder) != 0 || entry->st_uid != holder.st_uid);
}

static int open_inner(int folder, const char *text, size_t length) {
    char name[NAME_MAX + 2] = {0};
    if (length >= sizeof name) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(name, text, length);
    /* Only root can put a link at the top. */
    const int inner = openat(folder, name, FOLDER_FLAGS | (folder == AT_FDCWD ? 0 : O_NOFOLLOW));
    struct stat entry;
    if (inner >= 0 || fstatat(folder, name, &entry, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISLNK(entry.st_mode)) {
        return inner;
    }
    if (tmk_folder_entry_is_planted(folder, &entry)) {
        errno = ELOOP;
        return -1;
    }
    return openat(folder, name, FOLDER_FLAGS);
}

/* Each step starts from the descriptor of the last, so no link can be slipped in behind a check.
   The first goes past "/" if it can, which under qemu-user is the emulator's own folder. */
int tmk_folder_open(const char *path, const char **name) {
    const char *top = path + strspn(path, "/");
    const char *rest = strchr(top, '/') ? strchr(top, '/') : top;
    int folder = open_inner(AT_FDCWD, top - 1, (size_t)(rest - top) + 1);
    path = rest;
    for (const char *end = NULL; folder >= 0 && (end = strchr(path, '/')); path = end + 1) {
        if (end > path) {
            const int inner = open_inner(folder, path, (size_t)(end - path));
            const int error = errno;
            close(folder);
            errno = error;
            folder = inner;
        }
    }
    *name = *path ? path : ".";
    return folder;
}
