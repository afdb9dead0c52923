/* Every OCaml 5 program can write its events to rings in a file, PID.events. A thread watches for
   such files and copies each record before it is overwritten. */
#include "cli/run_ocaml.h"

#include "base/processes.h"
#include "cli/pid_files.h"
#include "read/ocaml/ring_copy.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* 2^20 words a ring. With more, the size of the file overflows an int in OCaml 5.0 to 5.2. */
#define LARGER_RINGS "e=20"
#define LARGER_FILE_SIZE ((rlim_t)1100 << 20)
#define USUAL_FILE_SIZE ((rlim_t)66 << 20)

enum { BUSY_WAIT_US = 1000, IDLE_WAIT_US = 10000 };

struct followed {
    struct ring_copy *copy;
    char *path;
    pid_t pid;
    ino_t inode;
};

struct follower {
    const char *stem;
    char *spool_folder;
    struct pid_files files;
    bool owns_folder;
    GArray *followed; /* of struct followed */
    unsigned saved;
    GError *failure; /* the first */

    GThread *thread;
    GMutex lock;
    GCond wake;
    bool ended;
};

static struct followed *followed_at(const struct follower *follower, guint index) {
    return &g_array_index(follower->followed, struct followed, index);
}

static ino_t inode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static void save(struct follower *follower, guint index) {
    struct followed *followed = followed_at(follower, index);
    g_autofree char *path =
        g_strdup_printf("%s.%d.%u.rings", follower->stem, (int)followed->pid, ++follower->saved);
    ring_copy_poll(followed->copy);
    ring_copy_save(followed->copy, path, follower->failure ? NULL : &follower->failure);
    ring_copy_free(followed->copy);
    if (follower->owns_folder && unlink(followed->path) == 0) {
        g_hash_table_remove(follower->files.taken, followed->path);
    }
    g_free(followed->path);
    g_array_remove_index_fast(follower->followed, index);
}

/* Returns the file's index, which is past the end if the file is not ready. */
static guint take(struct follower *follower, const char *path) {
    const ino_t inode = inode_of(path);
    guint index = 0;
    while (index < follower->followed->len && followed_at(follower, index)->inode != inode) {
        index++;
    }
    if (index < follower->followed->len) {
        g_hash_table_remove(follower->files.taken, followed_at(follower, index)->path);
        g_free(followed_at(follower, index)->path);
    } else {
        const struct followed followed = {.copy = ring_copy_open(path, follower->spool_folder),
                                          .pid = pid_files_pid(&follower->files, path),
                                          .inode = inode};
        if (!followed.copy) {
            return index;
        }
        if (inode_of(path) != inode) {
            ring_copy_free(followed.copy);
            return index;
        }
        g_array_append_val(follower->followed, followed);
    }
    followed_at(follower, index)->path = g_strdup(path);
    g_hash_table_add(follower->files.taken, g_strdup(path));
    return index;
}

/* When a program executes another, the preloaded library puts a 0 before the name of its file. */
static void find_new(struct follower *follower) {
    g_autoptr(GPtrArray) paths = pid_files_list(&follower->files);
    for (guint each = 0; each < paths->len; each++) {
        const guint index = take(follower, paths->pdata[each]);
        if (index < follower->followed->len && strrchr(paths->pdata[each], '/')[1] == '0') {
            save(follower, index);
        }
    }
}

/* The pid alone could be one of another namespace. */
static bool has_exited(const struct followed *followed) {
    return ring_copy_has_stopped(followed->copy) && kill(followed->pid, 0) != 0 && errno == ESRCH;
}

/* Returns whether any ring had news. */
static bool poll_all(struct follower *follower, bool last) {
    bool busy = false;
    for (guint index = follower->followed->len; index--;) {
        struct followed *followed = followed_at(follower, index);
        busy |= ring_copy_poll(followed->copy);
        if (last || has_exited(followed)) {
            save(follower, index);
        }
    }
    return busy;
}

/* Returns false once the run has ended. */
static bool wait_a_while(struct follower *follower, int64_t microseconds) {
    g_mutex_lock(&follower->lock);
    if (!follower->ended) {
        g_cond_wait_until(&follower->wake, &follower->lock, g_get_monotonic_time() + microseconds);
    }
    const bool ended = follower->ended;
    g_mutex_unlock(&follower->lock);
    return !ended;
}

static void *follow(void *state) {
    struct follower *follower = state;
    int64_t searched_us = 0;
    for (bool busy = true; wait_a_while(follower, busy ? BUSY_WAIT_US : IDLE_WAIT_US);) {
        if (g_get_monotonic_time() - searched_us >= IDLE_WAIT_US) {
            searched_us = g_get_monotonic_time();
            find_new(follower);
        }
        busy = poll_all(follower, false);
    }
    find_new(follower);
    find_new(follower); /* under a name that the first search has freed */
    poll_all(follower, true);
    return NULL;
}

static bool start_thread(struct follower *follower) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    follower->thread = g_thread_try_new("rings", follow, follower, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return follower->thread;
}

static rlim_t limit_of(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : 0;
}

/* Of two settings the later wins, and OCAMLRUNPARAM hides CAMLRUNPARAM. Rings for more domains than
   usual would make too large a file. */
static void enlarge_rings(char ***environment) {
    const bool older = !g_environ_getenv(*environment, "OCAMLRUNPARAM") &&
                       g_environ_getenv(*environment, "CAMLRUNPARAM");
    const char *name = older ? "CAMLRUNPARAM" : "OCAMLRUNPARAM";
    const char *chosen = g_environ_getenv(*environment, name);
    if (limit_of(RLIMIT_FSIZE) >= LARGER_FILE_SIZE && limit_of(RLIMIT_AS) == RLIM_INFINITY &&
        !(chosen && strstr(chosen, "d="))) {
        g_autofree char *settings = g_strjoin(",", LARGER_RINGS, chosen, NULL);
        *environment = g_environ_setenv(*environment, name, settings, TRUE);
    }
}

/* A process may change user, so anyone may make a file in the folder. But only the run knows its
   name, since the folder around it cannot be listed, and the runtime makes its files private. */
static char *make_folder(const char *stem) {
    g_autofree char *name = g_path_get_basename(stem);
    g_autofree char *pattern = g_strconcat(name, "-XXXXXX", NULL);
    uint64_t secret[2];
    g_autofree char *outer =
        getentropy(secret, sizeof secret) ? NULL : g_dir_make_tmp(pattern, NULL);
    if (!outer) {
        return NULL;
    }
    g_autofree char *inner =
        g_strdup_printf("%s/%016" PRIx64 "%016" PRIx64, outer, secret[0], secret[1]);
    if (mkdir(inner, S_IRWXU) != 0) {
        rmdir(outer);
        return NULL;
    }
    chmod(inner, S_ISVTX | S_IRWXU | S_IWGRP | S_IXGRP | S_IWOTH | S_IXOTH);
    chmod(outer, S_IRWXU | S_IXGRP | S_IXOTH);
    return g_canonicalize_filename(inner, NULL);
}

/* A process that outlives the run may yet start an OCaml program, which would die without the
   folder. */
static void free_follower(struct follower *follower) {
    g_autofree char *name = g_path_get_basename(follower->files.folder);
    if (follower->owns_folder && !some_environment_may_hold(name)) {
        g_hash_table_remove_all(follower->files.taken);
        g_autoptr(GPtrArray) unfinished = pid_files_list(&follower->files);
        for (guint index = 0; index < unfinished->len; index++) {
            unlink(unfinished->pdata[index]);
        }
        g_autofree char *outer = g_path_get_dirname(follower->files.folder);
        rmdir(follower->files.folder);
        rmdir(outer);
    }
    pid_files_clear(&follower->files);
    g_array_unref(follower->followed);
    g_clear_error(&follower->failure);
    g_mutex_clear(&follower->lock);
    g_cond_clear(&follower->wake);
    g_free(follower->spool_folder);
    g_free(follower);
}

/* The runtime dies if it cannot make its file, so without room for one it is not asked to. */
void *run_rings_prepare(struct foreign_run *run) {
    char ***environment = run->environment;
    const char *chosen = g_environ_getenv(*environment, "OCAML_RUNTIME_EVENTS_DIR");
    if (!chosen && g_environ_getenv(*environment, "OCAML_RUNTIME_EVENTS_PRESERVE")) {
        chosen = ".";
    }
    if (limit_of(RLIMIT_FSIZE) < USUAL_FILE_SIZE) {
        return NULL;
    }
    g_autofree char *made = chosen ? NULL : make_folder(run->stem);
    if (chosen ? access(chosen, W_OK | X_OK) != 0 : !made) {
        return NULL;
    }
    struct follower *follower = g_new(struct follower, 1);
    *follower = (struct follower){.stem = run->stem,
                                  .spool_folder = g_path_get_dirname(run->stem),
                                  .owns_folder = made,
                                  .followed = g_array_new(FALSE, FALSE, sizeof(struct followed))};
    pid_files_init(&follower->files, made ? made : chosen, "", ".events");
    g_mutex_init(&follower->lock);
    g_cond_init(&follower->wake);
    if (!start_thread(follower)) {
        free_follower(follower);
        return NULL;
    }
    *environment = g_environ_setenv(*environment, "OCAML_RUNTIME_EVENTS_START", "1", FALSE);
    if (made) {
        *environment = g_environ_setenv(*environment, "OCAML_RUNTIME_EVENTS_DIR", made, TRUE);
        *environment = g_environ_setenv(*environment, "OCAML_RUNTIME_EVENTS_PRESERVE", "1", TRUE);
    }
    enlarge_rings(environment);
    return follower;
}

void run_rings_finish(struct foreign_run *run G_GNUC_UNUSED, void *state) {
    struct follower *follower = state;
    g_mutex_lock(&follower->lock);
    follower->ended = true;
    g_cond_signal(&follower->wake);
    g_mutex_unlock(&follower->lock);
    g_thread_join(follower->thread);
    if (follower->failure) {
        fprintf(stderr, "tickmark: %s\n", follower->failure->message);
    }
    g_autoptr(GPtrArray) missed = pid_files_list(&follower->files);
    for (guint index = 0; index < missed->len; index++) {
        if (access(missed->pdata[index], R_OK) != 0 && errno == EACCES) {
            fprintf(stderr,
                    "tickmark: OCaml's process %d is not recorded: it ran as another user\n",
                    (int)pid_files_pid(&follower->files, missed->pdata[index]));
        }
    }
    free_follower(follower);
}
