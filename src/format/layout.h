/* The bytes of a .tmk file, as docs/format.md describes them. Every number is little-endian. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILE_MAGIC "\x89TMK\r\n\x1a\n"
#define FORMAT_VERSION 1

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
};

#define CHUNK_MAGIC 0x8b4b4d54u

enum chunk_kind {
    CHUNK_PROCESS = 1, /* struct process_chunk, then the program's name */
    CHUNK_RECORDS = 2, /* struct records_chunk, then packed records */
    CHUNK_TOTALS = 3,  /* struct clock_pair, then the sum of each cell */
    CHUNK_STATUS = 4,  /* struct status_chunk */
    CHUNK_END = 5,     /* struct status_chunk */
    CHUNK_TABLE = 6,   /* struct table_chunk, then words of the table */
    CHUNK_SYMBOLS = 7, /* struct symbols_chunk, then frames and texts */

    /* Live chunks change in place, so their payloads have no checksum. */
    CHUNK_LIVE = 0x100,
    CHUNK_LIVE_STATUS = 0x101, /* struct status_chunk */
    CHUNK_LIVE_BUFFER = 0x102, /* struct piece, then records up to a zero word */
    CHUNK_LIVE_CELLS = 0x103,  /* struct cells_chunk, padding, then one thread's cells */
    CHUNK_LIVE_TABLE = 0x104,  /* struct table_chunk, then words of the table */
};

/* A chunk starts at a multiple of 8 bytes. */
struct chunk_header {
    uint32_t magic;
    uint32_t kind;
    uint32_t size; /* of the payload; a multiple of 8 */
    uint32_t header_check;
    uint64_t payload_check;
};

#define CHUNK_SIZE_LIMIT (16u << 20)

struct clock_pair {
    uint64_t ticks;
    uint64_t nanoseconds; /* of CLOCK_MONOTONIC */
};

enum process_flag {
    PROCESS_FLIGHT = 1,
    PROCESS_PAUSED = 2,
    PROCESS_PHASES_OFF = 4,
    PROCESS_FORKED = 8
};

struct process_chunk {
    uint64_t pid;
    uint64_t parent_pid;
    uint64_t birth; /* when the process began, in the system's units; tells equal pids apart */
    uint64_t run;   /* TICKMARK_RUN, or 0 */
    uint64_t flags;
    struct clock_pair start;
};

enum status_flag {
    STATUS_PRIVATE_CELLS = 1,     /* some cells are in no live chunk */
    STATUS_TOO_MANY_DECLARED = 2, /* some declarations stayed off for lack of numbers or cells */
    STATUS_HAS_TABLES = 4,        /* the trace has a call tree */
    STATUS_PRIVATE_TABLES = 8,    /* some of which is in no live chunk */
    STATUS_SHORT_OF_MEMORY = 16,  /* the system refused the recorder some memory */
};

struct status_chunk {
    uint64_t lost;
    uint64_t writer_ns;
    uint64_t flags;
    uint64_t cell_chunks; /* how many live ones are in use */
    uint64_t sealed_pieces;
    uint64_t latest; /* which of the clocks is whole */
    struct clock_pair clocks[2];
};

struct cells_chunk {
    uint32_t first_cell;
    uint32_t padding_bytes;
};

/* Flight mode gives pauses and phases rings of their own, so that events cannot evict them. */
enum lane { LANE_EVENTS, LANE_PHASES, LANE_PAUSES, LANE_COUNT };

/* Types, strings, labels, thread names, and changes in what is recorded. */
#define DEFINITIONS_STREAM 0

/* A run of one stream's records. */
struct piece {
    uint32_t stream;
    uint32_t lane;
    uint64_t position; /* how many words the stream had before it */
    uint64_t ticks;    /* stands in for the time of the record before, if that is missing */
    uint64_t thread;   /* a serial number above the system's 32-bit id */
    uint64_t check;    /* of the fields above */
};

#define PIECE_WORD_LIMIT 16384

struct records_chunk {
    struct piece piece;
    struct clock_pair clock;
};

enum variant { VARIANT_TIMED, VARIANT_UNTIMED, VARIANT_END, VARIANT_NEXT };

/* Each comment gives the record's fields. */
enum record_number {
    RECORD_TYPE = 1,         /* untimed: number, first cell, declaration */
    RECORD_STRING = 2,       /* untimed: number, text */
    RECORD_SWITCHED_OFF = 3, /* untimed: number of a type */
    RECORD_LABEL = 4,        /* thread, address, number of a string */
    RECORD_THREAD_NAME = 5,  /* thread, number of a string */
    RECORD_THREAD = 6,       /* thread: who writes this stream from here on */
    RECORD_OVERHEAD = 7,     /* nanoseconds */
    RECORD_RECORDING = 8,    /* thread, running, phases on */
    RECORD_SAMPLE = 9,       /* untimed: cell, total so far */
    RECORD_PLACE = 10,       /* untimed: number, then as in `struct place_fields` */
    RECORD_CODE = 11,        /* untimed: first cell, number of a place */
    RECORD_ROW = 12,         /* untimed: site, and two figures */
    RECORD_SNAPSHOT = 13,    /* number of rows before it, number of a string */
    RECORD_SURVIVORS = 14,   /* number of rows before it */
    RECORD_WARNING = 15,     /* untimed: number of a string, with a subject in the top half */
    RECORD_FIRST_DECLARED = 32,
    RECORD_NUMBER_LIMIT = 1 << 14,
};

enum warning_subject {
    WARNING_OF_ALL,
    WARNING_OF_NOTHING,
    WARNING_OF_PAUSES,
    WARNING_OF_CALLS,
};

#define FIELD_LIMIT 16
#define FIXED_WORD_LIMIT (2 + FIELD_LIMIT)
#define CELL_LIMIT (1u << 18)
#define SIZE_BUCKET_COUNT 74
#define LINEAR_BIN_LIMIT 1024
#define LOG_BIN_COUNT 65
#define CLASS_BIN_COUNT 33

/* A code object has two cells: entries and bytes. These belong to no record. */
enum { CELLS_OF_UNREGISTERED_CODE = 0, CELLS_OF_FURTHER_CODE = 2, FIRST_DECLARED_CELL = 4 };

/* The word of a string field is its length, with these flags. Its bytes are in the record's tail.
 */
#define STRING_CUT (UINT64_C(1) << 32)
#define STRING_NULL (UINT64_C(1) << 33)

static inline uint32_t record_header(uint32_t number, enum variant variant, uint32_t field_count) {
    return number << 18 | (uint32_t)variant << 16 |
           (field_count + 1 + (variant != VARIANT_UNTIMED));
}

static inline uint32_t header_words(uint64_t header) { return header & 0xffff; }
static inline enum variant header_variant(uint64_t header) { return header >> 16 & 3; }
static inline uint32_t header_number(uint64_t header) { return (uint32_t)header >> 18; }
static inline uint32_t header_tail_bytes(uint64_t header) { return (uint32_t)(header >> 32); }
static inline bool header_is_timed(uint64_t header) {
    return header_variant(header) != VARIANT_UNTIMED;
}

static inline size_t words_for(size_t bytes) { return bytes / 8 + (bytes % 8 != 0); }

/* The words before the tail. */
static inline size_t header_fixed_words(uint64_t header) {
    return header_words(header) - words_for(header_tail_bytes(header));
}

static inline uint64_t header_with_tail(uint32_t header, size_t bytes) {
    return header + words_for(bytes) + ((uint64_t)bytes << 32);
}

_Static_assert(sizeof(struct chunk_header) == 24, "the format fixes this size");
_Static_assert(sizeof(struct records_chunk) == 56, "the format fixes this size");
