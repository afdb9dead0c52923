/* The names and layouts of the events that GHC is known to write. */
#pragma once

#include "model/schema.h"

enum event_id {
    CREATE_THREAD = 0,
    GC_START = 9,
    GC_END = 10,
    REQUEST_SEQ_GC = 11,
    REQUEST_PAR_GC = 12,
    BLOCK_MARKER = 18,
    USER_MSG = 19,
    PROGRAM_ARGS = 30,
    OSPROCESS_PID = 32,
    OSPROCESS_PPID = 33,
    SPARK_COUNTERS = 34,
    THREAD_LABEL = 44,
    HEAP_ALLOCATED = 49,
    HEAP_SIZE = 50,
    HEAP_LIVE = 51,
    GC_STATS_GHC = 53,
    USER_MARKER = 58,
    BLOCKS_SIZE = 91,
    HEAP_PROF_COST_CENTRE = 161,
    HEAP_PROF_SAMPLE_BEGIN = 162,
    HEAP_PROF_SAMPLE_COST_CENTRE = 163,
    HEAP_PROF_SAMPLE_STRING = 164,
    HEAP_PROF_SAMPLE_END = 165,
    HEAP_BIO_PROF_SAMPLE_BEGIN = 166,
    IPE = 169,
    CONC_MARK_BEGIN = 200,
    CONC_MARK_END = 201,
    CONC_SYNC_BEGIN = 202,
    CONC_SYNC_END = 203,
    CONC_SWEEP_BEGIN = 204,
    CONC_SWEEP_END = 205,
    NONMOVING_HEAP_CENSUS = 207,
    TICKY_COUNTER_DEF = 210,
    TICKY_COUNTER_SAMPLE = 211,
    END_OF_DATA = 0xffff,
    EVENT_ID_COUNT,
};

/* The part of the reader that wants an event, as bits. */
enum topic {
    TOPIC_OTHER = 1,
    TOPIC_COLLECTOR = 2,
    TOPIC_STEP = 4, /* a marker, or an end of a non-moving phase */
    TOPIC_CENSUS = 8,
    TOPIC_DEFINITION = 16,
    TOPIC_ANY = 31,
};

/* A number's encoding is its width in bytes. */
enum encoding {
    ENCODED_STRING = 9, /* up to a NUL */
    ENCODED_TEXT,       /* the rest of the payload */
    ENCODED_STRINGS,    /* the same, as a series of strings */
    ENCODED_STACK,      /* a depth, and that many cost centres */
};

enum { EVENT_FIELD_LIMIT = 10 };

struct event_field {
    const char *name;
    enum field_type type;
    uint8_t encoding;
    const char *choices; /* joined by commas */
};

struct event_layout {
    const char *name;
    const char *kind;
    struct event_field fields[EVENT_FIELD_LIMIT];
};

/* NULL for an unknown event. `size` is the payload's. */
const struct event_layout *event_layout_of(uint16_t id, size_t size);

enum topic event_topic(uint16_t id);
