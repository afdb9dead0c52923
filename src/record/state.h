/* What all parts of the recorder share. A section's lock guards it, except where it is read through
   LOAD. docs/architecture.md has the rules. */
#pragma once

#include "format/layout.h"

#include <limits.h>
#include <tickmark.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

#define SNAPSHOTS_NEVER UINT64_MAX
#define SNAPSHOTS_AUTOMATIC (UINT64_MAX - 1)

struct settings {
    char path[PATH_MAX]; /* absolute, with %p still in it; empty if there is no file */
    tmk_output_function *output;
    void *context;
    size_t flight_bytes;
    uint64_t run;
    uint64_t snapshot_ns; /* an interval, or one of the values above */
    uint32_t node_limit;
    bool flight;
    bool private_buffers;
    bool writer_thread;
    bool outlasts_exit;
    bool cycles; /* ticks are the cycle counter's, and not nanoseconds */
};

struct session {
    struct settings settings;
    struct clock_pair start;
    uint64_t clock_due;  /* the ticks at which the status needs a newer clock pair */
    uint32_t generation; /* changes with each trace, and is never 0 while there is one */
    uint32_t number;     /* changes with each start, but not with a fork */
    bool running;
    bool opened; /* the trace has begun. A later recorder begins it at its first record. */
    bool paused;
    bool forked; /* so its heap began as a copy of another's */
};

struct thread_state {
    struct slot *slot;
    struct tree *tree;
    struct tmk_coroutine *early_coroutine; /* that it switched to before it had a tree */
    struct section *section;               /* the one that the thread is in */
    uint64_t identity;                     /* as in `struct piece`; 0 until it is needed */
    uint64_t overhead_began_ns;            /* 0 unless tmk_overhead_begin is in force */
    tmk_string name;
    uint32_t named_generation; /* the trace that holds the name */
    bool controlling;          /* it is inside tmk_start or tmk_stop */
};

#pragma GCC visibility push(hidden)
extern struct session tmk_session;
extern TMK_THREAD_LOCAL_ struct thread_state tmk_self;
#pragma GCC visibility pop

/* Begins the trace if it has not begun. False if there is nothing to record into. */
bool tmk_session_open(void);

/* In a new child: lets go of the parent's trace. */
void tmk_session_forked(void);
