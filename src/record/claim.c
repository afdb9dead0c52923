#include "record/claim.h"

#include "record/descriptor.h"
#include "record/section.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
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

static int create(struct claim *claim, const char *path, const struct front *front) {
    /* A trace holds addresses and strings from the host's memory, so it is private. */
    const int created = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created < 0) {
        return errno;
    }
    claim->descriptor = tmk_descriptor_move(created);
    const int error = claim->descriptor < 0
                          ? errno
                          : tmk_descriptor_write(claim->descriptor, front, sizeof *front, 0);
    if (error) {
        close(claim->descriptor);
        claim->descriptor = -1;
        unlink(path);
    }
    return error;
}

/* Creates `path`, with ".PID.", `infix` and the first free number added to it. */
static int create_numbered(struct claim *claim, char *path, const char *infix,
                           const struct front *front) {
    char *suffix = path + strlen(path);
    int error = EEXIST;
    for (int number = 1; error == EEXIST; number++) {
        snprintf(suffix, SUFFIX_BYTES, ".%d.%s%d", (int)getpid(), infix, number);
        error = create(claim, path, front);
    }
    return error;
}

static bool belongs_to_this_run(int descriptor, const struct stat *file) {
    struct front front;
    if (pread(descriptor, &front, sizeof front, 0) != sizeof front ||
        memcmp(front.file.magic, FILE_MAGIC, sizeof front.file.magic) != 0) {
        return false;
    }
    const struct process_chunk *owner = &front.process.facts;
    if (tmk_session.settings.run) {
        return owner->run == tmk_session.settings.run;
    }
    return (owner->birth && tmk_os_process_birth(owner->pid) == owner->birth) ||
           tmk_os_is_after_birth(file->st_mtim);
}

/* Returns EEXIST if the file at `path` is of this run. The lock keeps two recorders from both
   replacing an old one. */
static int install(const char *made, const char *path) {
    for (int attempt = 0; attempt < 1000; attempt++) {
        if (link(made, path) == 0) {
            return 0;
        }
        const int old = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (old < 0) {
            return rename(made, path) ? errno : 0;
        }
        struct stat opened;
        struct stat named;
        int error = EAGAIN;
        if (flock(old, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            tmk_os_poll(-1, 1, NULL);
        } else if (!fstat(old, &opened) && !stat(path, &named) && opened.st_ino == named.st_ino) {
            error = belongs_to_this_run(old, &opened) ? EEXIST : rename(made, path) ? errno : 0;
        }
        close(old);
        if (error != EAGAIN) {
            return error;
        }
    }
    return EEXIST;
}

/* Waits for a reader, as a shell's redirection does. Two recorders cannot share a pipe. */
static int open_pipe(struct claim *claim, const struct stat *file) {
    const int flags = O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int opened = -1;
    while ((opened = open(claim->path, flags)) < 0 && errno == ENXIO && S_ISFIFO(file->st_mode)) {
        tmk_unlock();
        tmk_section_poll(-1, 10);
        tmk_lock();
    }
    claim->descriptor = tmk_descriptor_move(opened);
    if (claim->descriptor < 0) {
        return errno;
    }
    claim->pipe = true;
    if (!S_ISCHR(file->st_mode) && flock(claim->descriptor, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
        close(claim->descriptor);
        claim->descriptor = -1;
        return EBUSY;
    }
    return 0;
}

static bool names_a_descriptor(const char *path) {
    return !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/dev/std", 8) ||
           !strncmp(path, "/proc/self/fd/", 14);
}

int tmk_claim_first(struct claim *claim, const struct front *front) {
    bool has_pid = false;
    claim->descriptor = -1;
    claim->pipe = false;
    int error = expand(claim->path, &has_pid);
    if (error) {
        return error;
    }
    struct stat file;
    char made[PATH_MAX];
    if (stat(claim->path, &file) == 0) {
        if (!S_ISREG(file.st_mode) || names_a_descriptor(claim->path)) {
            return open_pipe(claim, &file);
        }
        /* A symbolic link stays, and its target is replaced. */
        if (realpath(claim->path, made) && strlen(made) < PATH_MAX - SUFFIX_BYTES) {
            memcpy(claim->path, made, sizeof made);
        }
    }
    /* The file gets its name only once it says whose it is. */
    memcpy(made, claim->path, sizeof made);
    error = create_numbered(claim, made, "new", front);
    if (error) {
        return error;
    }
    error = install(made, claim->path);
    unlink(made);
    if (error) {
        close(claim->descriptor);
        claim->descriptor = -1;
    }
    return error == EEXIST ? 0 : error;
}

int tmk_claim_later(struct claim *claim, const struct front *front) {
    bool has_pid = false;
    claim->descriptor = -1;
    claim->pipe = false;
    int error = expand(claim->path, &has_pid);
    if (!error) {
        error = has_pid ? create(claim, claim->path, front) : EEXIST;
    }
    return error == EEXIST ? create_numbered(claim, claim->path, "", front) : error;
}
