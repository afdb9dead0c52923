/* The adapter is linked to be initialised before every other module, so it starts before their
   constructors. Its exit handler is then the first to be registered, and so the last to run. */
#include "next.h"
#include "profile.h"
#include "resident.h"
#include "wrap_new.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void (*next_exit)(int status);

/* Tells this process from a child of vfork, which shares its memory. */
static pid_t own_pid;

static void note_pid(void) { own_pid = getpid(); }

/* A signal handler may be here, on top of the adapter or the allocator. Then the trace stays as a
   kill would leave it. */
static void finish(void) {
    if (getpid() != own_pid || !profile_begin())
        return;
    profile_thread.whereabouts = IN_PROFILER;
    profile_finish();
    tmk_stop();
}

/* Unlike a handler of atexit, it is not run early with its module's destructors. */
static void finish_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    finish();
}

static _Noreturn void finish_and_leave(int status) {
    finish();
    if (!next_exit)
        next_named("_exit", &next_exit);
    next_exit(status);
    __builtin_unreachable();
}

EXPORTED void _exit(int status) { finish_and_leave(status); }
EXPORTED void _Exit(int status) { finish_and_leave(status); }

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    (void)count, (void)arguments;
    const int errno_before = errno;
    if (!environ) /* the C library has yet to do this */
        environ = environment;
    profile_thread.whereabouts = IN_PROFILER;
    next_find();
    next_named("_exit", &next_exit);
    wrap_new_prepare();
    resident_prepare();
    const bool preempted = is_preempted("malloc");
    const bool collected = dlsym(RTLD_DEFAULT, "GC_malloc");
    while (dlerror()) /* the second call frees the message of a failed search */
        continue;

    if (tmk_start(&(struct tmk_config){.options = TMK_NO_WRITER_THREAD | TMK_NO_STOP_AT_EXIT}) ==
        0) {
        profile_prepare();
        note_pid();
        pthread_atfork(NULL, NULL, note_pid);
        on_exit(finish_at_exit, NULL);
        at_quick_exit(finish);
        if (preempted)
            tmk_warning("The program defines malloc itself, so the adapter cannot see its "
                        "allocations. Link it to a shared allocator.");
        if (collected)
            tmk_warning("The program links to the Boehm collector, whose heap is not malloc's and "
                        "is not in this profile: see --adapter boehm.");
        profile.recording = true;
    }
    profile_thread.whereabouts = IN_PROGRAM;
    errno = errno_before;
}
