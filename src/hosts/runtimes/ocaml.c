/* An OCaml 5 program dies if it is asked for runtime events and cannot make their file, PID.events.
   So a process in which that would fail withdraws the request of `run`. */
#include "stem.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LARGER_RINGS "e=20"
#define USUAL_RINGS "e=16"
#define LARGER_FILE_SIZE ((rlim_t)1100 << 20)
#define USUAL_FILE_SIZE ((rlim_t)66 << 20)

static rlim_t limit_of(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : 0;
}

static void shrink_rings(const char *variable) {
    char *settings = secure_getenv(variable);
    if (settings && strncmp(settings, LARGER_RINGS, strlen(LARGER_RINGS)) == 0)
        memcpy(settings, USUAL_RINGS, sizeof USUAL_RINGS - 1);
}

/* The rings of a program that executed this one are kept apart, with zeros before the pid. */
static bool clear_the_way(const char *folder) {
    char path[PATH_MAX];
    char aside[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%d.events", folder, (int)getpid());
    if (access(path, F_OK) != 0)
        return true;
    int digits = length - (int)strlen(folder) - (int)strlen("/.events");
    do {
        snprintf(aside, sizeof aside, "%s/%0*d.events", folder, ++digits, (int)getpid());
    } while (access(aside, F_OK) == 0);
    return rename(path, aside) == 0;
}

/* By changing its name's last letter, since shells have an unsetenv that does not work yet. */
static void withdraw(const char *variable) {
    char *value = secure_getenv(variable);
    if (value)
        value[-2] = '_';
}

__attribute__((constructor)) static void check_rings(void) {
    const char *folder = secure_getenv("OCAML_RUNTIME_EVENTS_DIR");
    if (!folder || !stem_name() || !strstr(folder, stem_name()))
        return;
    const int saved_errno = errno;
    const rlim_t file_size = limit_of(RLIMIT_FSIZE);
    if (file_size < LARGER_FILE_SIZE || limit_of(RLIMIT_AS) != RLIM_INFINITY) {
        shrink_rings("OCAMLRUNPARAM");
        shrink_rings("CAMLRUNPARAM");
    }
    if (file_size < USUAL_FILE_SIZE || access(folder, W_OK | X_OK) != 0 || !clear_the_way(folder)) {
        withdraw("OCAML_RUNTIME_EVENTS_START");
        withdraw("OCAML_RUNTIME_EVENTS_PRESERVE");
        withdraw("OCAML_RUNTIME_EVENTS_DIR");
    }
    errno = saved_errno;
}
