/* One timed record. Its role says what it means, so nothing downstream knows the file's format. */
#pragma once

#include "model/schema.h"

/* Any bytes, NUL included. `bytes` is NULL for a null string. */
struct text {
    const char *bytes;
    uint32_t length;
    bool cut; /* the recorder kept only its start */
};

union value {
    uint64_t number; /* every field type that is not listed below */
    int64_t signed_number;
    double real;
    const struct text *text; /* never NULL */
    GArray *rows; /* of struct site_row. Take a reference to keep it, and never change it. */
};

/* Each comment gives the record's values, which are also the fields of its type. */
enum role {
    ROLE_EVENT,       /* as declared */
    ROLE_BEGIN,       /* none; the type is a phase. Phases need not balance. */
    ROLE_NEXT,        /* none; begins a milestone, and ends an innermost phase that is one too */
    ROLE_END,         /* none; also ends any milestone that is open inside the phase */
    ROLE_GAUGE,       /* one number */
    ROLE_COLLECTION,  /* as in `enum collection_field` */
    ROLE_MARK,        /* text */
    ROLE_LABEL,       /* address, text; null text takes the label off */
    ROLE_THREAD_NAME, /* text */
    ROLE_COUNTER,     /* bin, total so far; the type names the counter or set of buckets */
    ROLE_SNAPSHOT,    /* as in `enum snapshot_field` */
    ROLE_SURVIVORS,   /* as in `enum survivors_field`; one collection may have several */
    ROLE_OVERHEAD,    /* nanoseconds of the recorder's own work on this thread, ending now */
    ROLE_GAP,         /* none; records of this thread are missing here */
    ROLE_RECORDING,   /* as in `enum recording_field`: what all threads record from now on */
};

/* The reason is text, and may be null. The rest are numbers, or FIGURE_UNKNOWN. */
enum collection_field {
    COLLECTION_REASON,
    COLLECTION_GENERATION,
    COLLECTION_HEAP,
    COLLECTION_LIVE,
    COLLECTION_ALLOCATED, /* since the collection before */
    COLLECTION_COPIED,
    COLLECTION_PROMOTED,
    COLLECTION_FIELD_COUNT,
};

/* The label is text, and may be null. The blocks may be FIGURE_UNKNOWN, and are then 0 in rows. */
enum snapshot_field { SNAPSHOT_LABEL, SNAPSHOT_BYTES, SNAPSHOT_BLOCKS, SNAPSHOT_ROWS };

enum survivors_field { SURVIVORS_BYTES, SURVIVORS_PROMOTED, SURVIVORS_ROWS };

#define FIGURE_UNKNOWN UINT64_MAX

/* Booleans, both true until a record says otherwise. Phases are false while recording is paused. */
enum recording_field { RECORDING_RUNNING, RECORDING_PHASES };

struct record {
    uint64_t time_ns; /* since the start of the trace */
    const struct record_type *type;
    const union value *values; /* one for each field of the type */
    uint32_t thread;           /* an index into `trace.threads` */
    enum role role;
};

/* For a loop over a batch that passes between processors. The address may lie past its end. */
static inline void record_prefetch_after(const struct record *record) {
    __builtin_prefetch(
        (const void *)((uintptr_t)record + 1024)); // NOLINT(performance-no-int-to-ptr)
}
