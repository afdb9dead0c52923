#include "cli/leftovers.h"

#include <glib.h>
#include <pthread.h>
#include <unistd.h>

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

static GSList *paths;
static pthread_t owner;

static void remove_and_die(int number) {
    /* Only the owner can be sure that the list is not changing. */
    if (!pthread_equal(pthread_self(), owner)) {
        pthread_kill(owner, number);
        return;
    }
    for (const GSList *link = paths; link; link = link->next) {
        if (unlink(link->data) != 0) {
            rmdir(link->data);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static sigset_t ending_set(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t index = 0; index < G_N_ELEMENTS(endings); index++) {
        sigaddset(&set, endings[index]);
    }
    return set;
}

sigset_t leftovers_hold(void) {
    const sigset_t set = ending_set();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &set, &before);
    return before;
}

void leftovers_release(const sigset_t *held) { pthread_sigmask(SIG_SETMASK, held, NULL); }

static void catch_endings(void) {
    owner = pthread_self();
    const struct sigaction action = {
        .sa_handler = remove_and_die, .sa_mask = ending_set(), .sa_flags = SA_RESTART};
    for (size_t index = 0; index < G_N_ELEMENTS(endings); index++) {
        struct sigaction before;
        if (sigaction(endings[index], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(endings[index], &action, NULL);
        }
    }
    /* A limit on the size of files then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}

void leftovers_add(const char *path) {
    if (!paths) {
        catch_endings();
    }
    paths = g_slist_prepend(paths, (void *)path);
}

void leftovers_forget(const char *path) { paths = g_slist_remove(paths, path); }
