/* The adapter's way into the host: functions that stand in front of libgc's own. None of them is
   on the path of an allocation, and in a program without libgc none does anything. */
#include "wrappers.h"

#include "pauses.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <tickmark.h>
#include <unistd.h>

static struct libgc libgc; /* constant once `found` */
static atomic_bool found;
static _Atomic GC_on_collection_event_proc host_callback;
static _Atomic GC_word last_cycle_seen;

static bool recordable(void) {
    return libgc.set_on_collection_event && libgc.is_incremental_mode && libgc.get_stats_under_lock;
}

static void start_once(void) {
    /* A second thread would take the host's malloc, and libgc, off their quickest paths. */
    tmk_start(&(struct tmk_config){.options = TMK_NO_WRITER_THREAD});
}

/* Many programs link to libgc and never use it. They leave no trace. */
static void start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
}

static void on_event(GC_EventType event) {
    start();
    if (event == GC_EVENT_MARK_END)
        last_cycle_seen = libgc.get_gc_no();

    /* The host's callback is part of the pause, at both ends. */
    GC_on_collection_event_proc callback = host_callback;
    bool host_first = event == GC_EVENT_RECLAIM_END || event == GC_EVENT_END;
    if (callback && host_first)
        callback(event);
    pauses_take_event(&libgc, event);
    if (callback && !host_first)
        callback(event);
}

/* Returns whether there is a libgc. `path` is as for libgc_find. */
static bool attach(const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (found)
        return true;

    int saved_errno = errno;
    struct libgc candidate;
    /* The search takes the dynamic linker's lock, which the load hook holds when it takes ours. */
    if (libgc_find(&candidate, path)) {
        pthread_mutex_lock(&lock);
        if (!found) {
            libgc = candidate;
            if (recordable()) {
                last_cycle_seen = libgc.get_gc_no();
                libgc.set_on_collection_event(on_event);
            }
            found = true;
        }
        pthread_mutex_unlock(&lock);
    }
    errno = saved_errno;
    return found;
}

const struct libgc *wrappers_attach(void) { return attach(NULL) ? &libgc : NULL; }

static atomic_bool constructed;

static void note_fork(void) {
    if (found && recordable())
        pauses_forked(&libgc);
}

__attribute__((constructor)) static void note_construction(void) {
    pthread_atfork(NULL, NULL, note_fork);
    constructed = true;
}

/* The constructor of another library may use the collector before the adapter's have registered
   its phases. Opening the adapter runs them now. */
static void construct_early(void) {
    Dl_info self;
    if (!constructed && dladdr(&constructed, &self))
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

/* The start-up code of every shared library calls this profiling hook, if someone defines it. That
   finds a libgc which the host calls only through dlsym, without wrapping dlopen, which would
   change where the host's libraries are looked for. */
EXPORTED void __gmon_start__(void);
EXPORTED void __gmon_start__(void) {
    if (!constructed || found)
        return;
    const char *path = libgc_path_at(__builtin_return_address(0));
    if (path && attach(path))
        pauses_expect_unseen_requests(true);
}

/* libgc calls this itself, through its PLT, for a host that only allocates. */
EXPORTED void GC_init(void) {
    static atomic_bool called;
    if (!attach(NULL))
        return;
    if (!recordable() || atomic_exchange(&called, true)) {
        libgc.init();
        return;
    }
    if (!libgc_path_at(__builtin_return_address(0)))
        pauses_expect_unseen_requests(false);
    construct_early();
    start();
    pauses_enter_request("start-up");
    libgc.init();
    pauses_leave_request();
}

EXPORTED void GC_set_on_collection_event(GC_on_collection_event_proc callback) {
    host_callback = callback;
    /* Taking libgc's lock keeps its promise that the old callback is no longer running. */
    if (attach(NULL) && libgc.set_on_collection_event)
        libgc.set_on_collection_event(recordable() ? on_event : callback);
}

EXPORTED GC_on_collection_event_proc GC_get_on_collection_event(void) { return host_callback; }

EXPORTED void GC_set_stop_func(GC_stop_func stop) {
    pauses_expect_abandonment();
    if (attach(NULL))
        libgc.set_stop_func(stop);
}

/* Returns whether there is a libgc to ask. */
static bool enter_explicit_request(void) {
    GC_init(); /* as libgc would, but before the request, which is not the start-up's reason */
    pauses_enter_request("explicit");
    return found;
}

EXPORTED void GC_gcollect(void) {
    if (enter_explicit_request())
        libgc.gcollect();
    pauses_leave_request();
}

EXPORTED void GC_gcollect_and_unmap(void) {
    if (enter_explicit_request())
        libgc.gcollect_and_unmap();
    pauses_leave_request();
}

EXPORTED int GC_try_to_collect(GC_stop_func stop) {
    int finished = enter_explicit_request() && libgc.try_to_collect(stop);
    pauses_leave_request();
    return finished;
}

/* A host that gets libgc's setter from dlsym can replace the adapter's callback. */
__attribute__((destructor)) static void own_up_to_missed_collections(void) {
    if (!found || !recordable())
        return;
    GC_word missed = libgc.get_gc_no() - last_cycle_seen;
    if (missed == 0)
        return;
    char text[128];
    snprintf(text, sizeof text,
             "The program replaced libgc's event callback: its last %lu collections are missing.",
             (unsigned long)missed);
    tmk_warning(text);
}
