/* The host's own libgc. The adapter is loaded into programs that have none, so it links to none. */
#pragma once

/* For the declarations of a build with threads, and none of its macros. */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS

#include <dlfcn.h>
#include <gc/gc.h>
#include <stdbool.h>

/* ISO C has no cast from a data pointer to a function pointer; POSIX promises that it works. */
#define LOOK_UP(function, library, name)                                                           \
    ((function) = __extension__(__typeof__(function)) dlsym(library, name))

struct libgc {
    void *library; /* for dlsym */
    void (*init)(void);
    void (*gcollect)(void);
    void (*gcollect_and_unmap)(void);
    int (*try_to_collect)(GC_stop_func);
    void (*set_stop_func)(GC_stop_func);
    GC_word (*get_gc_no)(void);

    /* Old versions lack these, and cannot be recorded. */
    void (*set_on_collection_event)(GC_on_collection_event_proc);
    int (*is_incremental_mode)(void);
    size_t (*get_stats_under_lock)(struct GC_prof_stats_s *, size_t);
};

/* Fills `libgc` from the loaded library of that path or, given NULL, from any. Returns false if
   there is none. The library then stays loaded. */
bool libgc_find(struct libgc *libgc, const char *path);

/* The path of the loaded library around `address`, if it is named like libgc; else NULL. */
const char *libgc_path_at(const void *address);
