/* The traces that one run left: the first at the run's path, and the rest at PATH.PID.N. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct run_trace {
    char *path;
    uint64_t pid;
    uint64_t records; /* these three are counted only if the run has several traces */
    uint64_t collections;
    uint64_t allocated_bytes;
};

/* Returns an array of struct run_trace, the main one first: the busiest trace of the process `pid`
   or, if it has none, of the whole run. For a `pid` of 0 it is the one that allocated most. Files
   of other runs are left out, whatever their names. */
GArray *run_traces_find(const char *path, uint64_t run, uint64_t pid);

/* Moves files of other formats, written by the process `pid` or its children, to names like the
   others', and adds them. If the run has no other trace, `path` itself goes to that of the last
   program that `pid` ran, or else to the largest. */
bool run_traces_add(GArray *traces, const GPtrArray *files, const char *path, uint64_t pid,
                    GError **error);

/* Moves the main trace to `path`, and the trace that was there to a name like the others'. */
bool run_traces_promote(GArray *traces, const char *path, GError **error);
