#include "record/claim.h"

#include "record/descriptor.h"
#include "record/folder.h"
#include "record/section.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* For ".PID.N" or the suffix of a file in the making. */
#define SUFFIX_BYTES 32

static int expand(char *path, bool *has_pid) {
    size_t length = 0;
    for (const char *next = tmk_session.settings.path; *next; next++) {
        if (length >= PATH_MAX - 2 * SUFFIX_BYTES) {
            path[length] = 0;
            return ENAMETOOLONG;
        }
        if (next[0] == '%' && next[1] == 'p') {
            length += (size_t)snprintf(path + length, SUFFIX_BYTES, "%d", (int)getpid());
            *has_pid = true;
            next++;
        } else {
            next += next[0] == '%' && next[1] == '%';
            path[length++] = *next;
        }
    }
    path[length] = 0;
    return 0;
}

static void give_up_descriptor(struct claim *claim) {
    if (claim->descriptor >= 0) {
        close(claim->descriptor);
    }
    claim->descriptor = -1;
}

/* Takes over the result of an open. */
static int hold(struct claim *claim, int opened) {
    struct stat file;
    claim->descriptor = tmk_descriptor_move(opened);
    if (claim->descriptor < 0 || fstat(claim->descriptor, &file) != 0) {
        return errno;
    }
    claim->device = file.st_dev;
    claim->inode = file.st_ino;
    return 0;
}

/* A trace holds addresses and strings from the host's memory, so it is private. O_EXCL follows no
   link. */
static int create(struct claim *claim, int folder, const char *name, const struct front *front) {
    const int created = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created < 0) {
        return errno;
    }
    int error = hold(claim, created);
    error = error ? error : tmk_descriptor_write(claim->descriptor, front, sizeof *front, 0);
    if (error) {
        unlinkat(folder, name, 0);
    }
    return error;
}

/* Creates `name`, with ".PID.", `infix` and the first free number added to it. */
static int create_numbered(struct claim *claim, int folder, char *name, const char *infix,
                           const struct front *front) {
    char *suffix = name + strlen(name);
    int error = EEXIST;
    for (int number = 1; error == EEXIST; number++) {
        snprintf(suffix, SUFFIX_BYTES, ".%d.%s%d", (int)getpid(), infix, number);
        error = create(claim, folder, name, front);
    }
    return error;
}

/* A file that cannot be read is spared too. */
static bool may_be_of_this_run(int descriptor, const struct stat *file) {
    struct front front;
    const ssize_t length = pread(descriptor, &front, sizeof front, 0);
    if (length != sizeof front ||
        memcmp(front.file.magic, FILE_MAGIC, sizeof front.file.magic) != 0) {
        return length < 0;
    }
    const struct process_chunk *owner = &front.process.facts;
    if (tmk_session.settings.run) {
        return owner->run == tmk_session.settings.run;
    }
    return (owner->birth && tmk_os_process_birth(owner->pid) == owner->birth) ||
           tmk_os_is_after_birth(file->st_mtim);
}

static int move_into_place(int folder, const char *made, const char *name) {
    return renameat(folder, made, folder, name) ? errno : 0;
}

/* Returns EEXIST if the file `name` is of this run. The lock keeps two recorders from both
   replacing an old one. */
static int install(int folder, const char *made, const char *name) {
    for (int attempt = 0; attempt < 1000; attempt++) {
        if (linkat(folder, made, folder, name, 0) == 0) {
            return 0;
        }
        const int old = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK);
        if (old < 0) {
            return errno == ENOENT || errno == EACCES ? move_into_place(folder, made, name) : errno;
        }
        struct stat opened;
        struct stat named;
        int error = EAGAIN;
        if (flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            tmk_os_poll(-1, 1, NULL);
        } else if (!fstat(old, &opened) && !fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) &&
                   opened.st_ino == named.st_ino) {
            error = may_be_of_this_run(old, &opened) ? EEXIST : move_into_place(folder, made, name);
        }
        close(old);
        if (error != EAGAIN) {
            return error;
        }
    }
    return EEXIST;
}

/* The file gets its name only once it says whose it is. */
static int create_first(struct claim *claim, int folder, const char *name,
                        const struct front *front) {
    char made[NAME_MAX + SUFFIX_BYTES];
    if (snprintf(made, sizeof made, "%s", name) > NAME_MAX) {
        return ENAMETOOLONG;
    }
    int error = create_numbered(claim, folder, made, "new", front);
    if (!error) {
        error = install(folder, made, name);
        unlinkat(folder, made, 0);
    }
    return error;
}

static const char *after_prefix(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* These are links too, but only the system can make them. */
static bool names_a_descriptor(const char *path) {
    const char *process = after_prefix(path, "/proc/");
    const char *rest =
        process ? after_prefix(strchr(process, '/'), "/fd/") : after_prefix(path, "/dev/fd/");
    rest = rest ? rest : after_prefix(path, "/dev/std");
    return rest && !strchr(rest, '/');
}

static int flags_to_open(const struct claim *claim) {
    return (claim->pipe ? O_WRONLY | O_APPEND : O_RDWR) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC |
           (names_a_descriptor(claim->path) ? 0 : O_NOFOLLOW);
}

/* Waits for a reader, as a shell's redirection does. Two recorders cannot share a pipe. */
static int open_pipe(struct claim *claim, int folder, const char *name, const struct stat *file) {
    claim->pipe = true;
    int opened = -1;
    while ((opened = openat(folder, name, flags_to_open(claim))) < 0 && errno == ENXIO &&
           S_ISFIFO(file->st_mode)) {
        tmk_unlock();
        tmk_section_poll(-1, 10);
        tmk_lock();
    }
    const int error = hold(claim, opened);
    if (error) {
        return error;
    }
    /* Something else may have taken the name since it was checked, and even the inode's number. */
    struct stat held;
    if (folder != AT_FDCWD &&
        (fstat(claim->descriptor, &held) != 0 || held.st_ino != file->st_ino ||
         held.st_uid != file->st_uid || held.st_mode != file->st_mode)) {
        return EACCES;
    }
    return !S_ISCHR(file->st_mode) && flock(claim->descriptor, LOCK_EX | LOCK_NB) != 0 &&
                   errno == EWOULDBLOCK
               ? EBUSY
               : 0;
}

static int claim_first(struct claim *claim, int folder, const char *name,
                       const struct front *front) {
    struct stat file;
    if (fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) != 0) {
        return errno == ENOENT ? create_first(claim, folder, name, front) : errno;
    }
    if (S_ISREG(file.st_mode)) {
        return create_first(claim, folder, name, front);
    }
    if (S_ISFIFO(file.st_mode) && tmk_folder_entry_is_planted(folder, &file)) {
        return EACCES;
    }
    return S_ISLNK(file.st_mode) ? ELOOP : open_pipe(claim, folder, name, &file);
}

static int claim_later(struct claim *claim, int folder, bool has_pid, const struct front *front) {
    char *name = strrchr(claim->path, '/') + 1;
    const int error = has_pid ? create(claim, folder, name, front) : EEXIST;
    return error == EEXIST ? create_numbered(claim, folder, name, "", front) : error;
}

static int claim_path(struct claim *claim, bool first, bool has_pid, const struct front *front) {
    if (first && names_a_descriptor(claim->path)) {
        struct stat file;
        return stat(claim->path, &file) ? errno : open_pipe(claim, AT_FDCWD, claim->path, &file);
    }
    const char *name = NULL;
    const int folder = tmk_descriptor_move(tmk_folder_open(claim->path, &name));
    if (folder < 0) {
        return errno;
    }
    const int error = first ? claim_first(claim, folder, name, front)
                            : claim_later(claim, folder, has_pid, front);
    close(folder);
    return error;
}

int tmk_claim(struct claim *claim, bool first, const struct front *front) {
    bool has_pid = false;
    claim->descriptor = -1;
    claim->pipe = false;
    int error = expand(claim->path, &has_pid);
    error = error ? error : claim_path(claim, first, has_pid, front);
    if (error) {
        give_up_descriptor(claim);
    }
    return error;
}

static bool is_open_on(const struct claim *claim, int descriptor) {
    struct stat file;
    return fstat(descriptor, &file) == 0 && file.st_dev == claim->device &&
           file.st_ino == claim->inode;
}

int tmk_claim_checked_descriptor(struct claim *claim) {
    int known = LOAD(claim->descriptor);
    if (is_open_on(claim, known)) {
        return known;
    }
    const int fresh = tmk_descriptor_move(open(claim->path, flags_to_open(claim)));
    const int error = fresh < 0 ? errno : ESTALE;
    const bool ours = is_open_on(claim, fresh);
    if (ours && __atomic_compare_exchange_n(&claim->descriptor, &known, fresh, false,
                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        return fresh;
    }
    if (fresh >= 0) {
        close(fresh);
    }
    return ours ? known : -error;
}

void tmk_claim_release(const struct claim *claim) {
    if (is_open_on(claim, claim->descriptor)) {
        close(claim->descriptor);
    }
}
