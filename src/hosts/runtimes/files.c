/* MPS, GHC and OCaml 4 open their logs with fopen. The first two would give all processes one file,
   and the last two exit if they cannot open it. */
#undef _FILE_OFFSET_BITS /* which would make fopen another name for fopen64 */
#include "stem.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef FILE *opener(const char *path, const char *mode);

static opener *next_opener(const char *name, _Atomic(opener *) *known) {
    opener *next = *known;
    if (!next) {
        void *address = dlsym(RTLD_NEXT, name);
        memcpy((void *)&next, (void *)&address, sizeof next);
        *known = next;
    }
    return next;
}

static opener *next_fopen(void) {
    static _Atomic(opener *) known;
    return next_opener("fopen", &known);
}

static opener *next_fopen64(void) {
    static _Atomic(opener *) known;
    return next_opener("fopen64", &known);
}

/* Later, a look-up could wait for the dynamic linker's lock, or clear the host's dlerror. */
__attribute__((constructor)) static void find_openers(void) {
    next_fopen();
    next_fopen64();
}

static bool is_new_log(const char *path, const char *mode) {
    const char *name = stem_name();
    return name && path && *mode == 'w' && strncmp(basename(path), name, strlen(name)) == 0;
}

/* A program that executes another keeps its pid, so the logs of one pid are numbered. Like any
   trace, they are private, and are never opened through a link. */
static FILE *open_file(opener *next, const char *path, const char *mode) {
    if (!is_new_log(path, mode))
        return next(path, mode);
    const int saved_errno = errno;
    char own[PATH_MAX];
    int created = -1;
    unsigned number = 0;
    do {
        snprintf(own, sizeof own, "%s.%d.%u", stem_path(), (int)getpid(), ++number);
        created = open(own, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE, 0600);
    } while (created < 0 && errno == EEXIST);
    FILE *file = created < 0 ? NULL : fdopen(created, mode);
    errno = saved_errno;
    return file ? file : next("/dev/null", mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED FILE *fopen(const char *path, const char *mode) {
    return open_file(next_fopen(), path, mode);
}

EXPORTED FILE *fopen64(const char *path, const char *mode) {
    return open_file(next_fopen64(), path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
