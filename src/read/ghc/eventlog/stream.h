/* A source of records in time order. Each kind of stream starts with this structure. */
#pragma once

#include "read/ghc/eventlog/batch.h"
#include "read/ghc/eventlog/log.h"
#include "read/ghc/eventlog/timeline.h"

struct stream {
    /* Finds what comes next, and sets `time_ns`. False at the end. */
    bool (*advance)(struct stream *stream);
    /* Adds the records for it, if any. */
    void (*emit)(struct stream *stream, struct batch *batch);
    uint64_t time_ns;
    uint32_t rank; /* settles ties */
    uint32_t thread;
    struct eventlog *log;
    struct timeline *timeline;
    struct cursor cursor;
};

/* Each takes a stream with all but its functions and cursor, and returns one to g_free. */

/* One capability's pauses, the waits before them and collections, with GC_START and GC_END. */
struct stream *ghc_collector_stream(struct stream base);

/* Its other events, with the marks and non-moving phases among them. */
struct stream *ghc_event_stream(struct stream base);

/* The snapshots of the whole log. */
struct stream *ghc_snapshot_stream(struct stream base);
