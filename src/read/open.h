/* Opens a trace of any supported format. */
#pragma once

#include "model/trace.h"

struct read_options {
    bool only_count_events; /* leave ROLE_EVENT records out of the batches, which is far quicker */
};

/* `path` may be "-" or a pipe. Returns NULL, with a one-line error that names the file and the
   cause, if there is nothing to read. */
struct trace *trace_open(const char *path, const struct read_options *options, GError **error);
