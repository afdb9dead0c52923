/* How many events of each name a trace holds, and which kinds it lacks. */
#pragma once

#include "analyse/name_table.h"
#include "model/trace.h"

struct event_row {
    const char *name;
    uint64_t count;
};

struct events {
    uint64_t count;
    struct name_table by_name; /* of struct event_row: those that occurred, most frequent first */
    GPtrArray *kinds_off;      /* of valid UTF-8, sorted: off for some or all of the run */
};

void events_init(struct events *events);
void events_clear(struct events *events);

/* Readers count events themselves, so there is nothing to add until the trace has been read. */
void events_finish(struct events *events, const struct trace *trace);
