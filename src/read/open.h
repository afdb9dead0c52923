/* Opens a trace of any supported format. */
#pragma once

#include "model/trace.h"

struct read_options {
    bool only_count_events; /* leave ROLE_EVENT records out of the batches, which is far quicker */
    /* A reader may put the samples of an unsigned gauge in its `totalled` at the end, instead. */
    bool only_total_gauges;
    bool only_records;      /* a follower need keep no counters or profile current */
    uint64_t tick_rate;     /* ticks a second, for a file that does not record it; or 0 */
    const char *executable; /* names the functions of a trace that has only addresses; or NULL */

    /* If set, is called as `bytes_read` grows, which it may do for long between two batches. */
    void (*on_progress)(void *context, const struct trace *trace);
    void *context;
};

/* Whether the file starts as a trace of some format does. */
bool trace_is_at(const char *path);

/* `path` may be "-" or a pipe. Returns NULL, with a one-line error that names the file and the
   cause, if there is nothing to read. */
struct trace *trace_open(const char *path, const struct read_options *options, GError **error);
