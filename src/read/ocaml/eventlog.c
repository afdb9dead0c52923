/* An eventlog is one stream of records whose kind gives their size, in the writer's byte order. */
#include "read/ocaml/eventlog.h"

#include "base/error.h"
#include "model/figure.h"
#include "read/ocaml/batch.h"
#include "read/ocaml/eventlog_names.h"
#include "read/ocaml/nesting.h"

#include <inttypes.h>

#define MAGIC UINT32_C(0xC1FC1FC1)

enum { FILE_HEADER_SIZE = 8, VERSION_AT = 4, STREAM_AT = 6, PID_AT = 8, KIND_AT = 12 };
enum { PAYLOAD_AT = 16, ID_AT = 24, LOOKAHEAD = 64, BUFFER_SIZE = 128 * 1024 };

static const uint8_t record_sizes[KIND_COUNT] = {18, 18, 26, 25, 24};

struct eventlog {
    struct trace *trace;
    struct input *input;
    struct read_options options;
    bool swapped;
    bool stopped;
    bool finished;

    uint64_t buffer_offset; /* in the file */
    size_t position;
    size_t filled;

    uint64_t time_ns;
    uint64_t flush_ns;
    bool paused;
    bool ends_in_flush;
    uint64_t unknown;
    uint64_t disordered;
    uint64_t buckets[OCAML_BUCKET_COUNT];
    struct nesting nesting;

    struct record_type *kinds[KIND_COUNT];
    struct phase_types phases[EVENTLOG_PHASE_COUNT];
    const struct record_type *counters[EVENTLOG_COUNTER_COUNT];
    const struct record_type *recording;

    struct batch batch;
    uint8_t buffer[BUFFER_SIZE];
};

static inline uint16_t load16(const uint8_t *bytes, bool swapped) {
    uint16_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t load32(const uint8_t *bytes, bool swapped) {
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t load64(const uint8_t *bytes, bool swapped) {
    uint64_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap64(value) : value;
}

bool ocaml_eventlog_recognises(const void *head, size_t size) {
    return size >= sizeof(uint32_t) &&
           (load32(head, false) == MAGIC || load32(head, true) == MAGIC);
}

static void refill(struct eventlog *log) {
    log->buffer_offset += log->position;
    log->position = 0;
    log->filled = input_read(log->input, log->buffer_offset, log->buffer, BUFFER_SIZE);
    log->trace->bytes_read = log->buffer_offset;
    if (log->options.on_progress) {
        log->options.on_progress(log->options.context, log->trace);
    }
}

__attribute__((cold)) static void stop(struct eventlog *log, const char *cause) {
    const uint64_t offset = log->buffer_offset + log->position;
    trace_warn(log->trace, "Reading stopped at byte %" PRIu64 " of %" PRIu64 ": %s.", offset,
               log->input->size, log->input->failure ? g_strerror(log->input->failure) : cause);
    log->stopped = true;
}

static inline union value *add(struct eventlog *log, enum role role,
                               const struct record_type *type) {
    return batch_add(&log->batch, role, type, log->time_ns, 0);
}

/* No record marks a pause. But pausing writes the buffer without emptying it, so the next write
   repeats records from before the last flush. */
static void set_paused(struct eventlog *log, bool paused) {
    if (log->paused != paused) {
        log->paused = paused;
        log->nesting.depth = 0;
        union value *values = add(log, ROLE_RECORDING, log->recording);
        values[RECORDING_RUNNING].number = values[RECORDING_PHASES].number = !paused;
    }
}

static inline void add_step(struct eventlog *log, bool entry, uint16_t phase) {
    if (phase >= EVENTLOG_PHASE_COUNT) {
        log->unknown++;
    } else if (!entry) {
        add(log, ROLE_END, nesting_end(&log->nesting, phase, &log->phases[phase]));
    } else if (log->nesting.depth < NESTING_LIMIT) {
        add(log, ROLE_BEGIN, nesting_begin(&log->nesting, phase, &log->phases[phase]));
    } else {
        stop(log, "phases nest more than 256 deep");
    }
}

static inline void add_counter(struct eventlog *log, uint16_t counter, uint64_t value) {
    if (counter < EVENTLOG_COUNTER_COUNT) {
        add(log, ROLE_GAUGE, log->counters[counter])->number = value;
    } else {
        log->unknown++;
    }
}

static void add_allocations(struct eventlog *log, uint8_t bucket, uint64_t blocks) {
    if (bucket >= OCAML_BUCKET_COUNT) {
        log->unknown++;
        return;
    }
    log->buckets[bucket] = saturating_add(log->buckets[bucket], blocks);
    if (!log->options.only_count_events) {
        union value *values = add(log, ROLE_EVENT, log->kinds[KIND_ALLOC]);
        values[0].number = bucket;
        values[1].number = blocks;
    }
}

/* The file stamps a flush with its start, and the model with its end. */
static void add_flush(struct eventlog *log, const uint8_t *record) {
    const uint64_t duration_ns = load64(record + PAYLOAD_AT, log->swapped);
    const size_t size = record_sizes[KIND_FLUSH];
    uint64_t end_ns = saturating_add(log->time_ns, duration_ns);
    if (log->filled - log->position >= size + sizeof(uint64_t)) {
        end_ns = MIN(end_ns, load64(record + size, log->swapped));
    }
    log->flush_ns = load64(record, log->swapped);
    log->time_ns = MAX(log->time_ns, end_ns);
    add(log, ROLE_OVERHEAD, log->kinds[KIND_FLUSH])->number = duration_ns;
}

static inline void add_record(struct eventlog *log, const uint8_t *record, uint32_t kind) {
    const bool swapped = log->swapped;
    const uint64_t time_ns = load64(record, swapped);
    log->ends_in_flush = kind == KIND_FLUSH;
    if (G_UNLIKELY(time_ns < log->flush_ns) && kind != KIND_FLUSH) {
        set_paused(log, true);
        return;
    }
    log->disordered += time_ns < log->time_ns;
    log->time_ns = MAX(log->time_ns, time_ns);
    if (G_UNLIKELY(log->paused) && kind != KIND_FLUSH) {
        set_paused(log, false);
    }
    log->kinds[kind]->event_count++;
    if (kind <= KIND_EXIT) {
        add_step(log, kind == KIND_ENTRY, load16(record + PAYLOAD_AT, swapped));
    } else if (kind == KIND_COUNTER) {
        add_counter(log, load16(record + ID_AT, swapped), load64(record + PAYLOAD_AT, swapped));
    } else if (kind == KIND_ALLOC) {
        add_allocations(log, record[ID_AT], load64(record + PAYLOAD_AT, swapped));
    } else {
        add_flush(log, record);
    }
}

/* Returns false at the end of the file. */
static inline bool read_record(struct eventlog *log) {
    if (G_UNLIKELY(log->filled - log->position < LOOKAHEAD)) {
        refill(log);
    }
    const size_t left = log->filled - log->position;
    if (!left && log->buffer_offset == log->input->size) {
        return false;
    }
    const uint8_t *record = log->buffer + log->position;
    const uint32_t kind = load32(record + KIND_AT, log->swapped);
    if (left < PAYLOAD_AT || (kind < KIND_COUNT && left < record_sizes[kind])) {
        stop(log, "the file ends inside a record");
    } else if (kind >= KIND_COUNT || load32(record + PID_AT, log->swapped) != log->trace->pid) {
        stop(log, "the rest is damaged, as it is when the program forks");
    } else {
        add_record(log, record, kind);
        log->position += record_sizes[kind];
    }
    return !log->stopped;
}

static void finish(struct eventlog *log) {
    struct trace *trace = log->trace;
    log->finished = true;
    trace->duration_ns = log->time_ns;
    trace->complete = !log->stopped && log->ends_in_flush && !log->disordered;
    ocaml_set_buckets(trace, log->buckets, eventlog_buckets);
    if (!log->stopped && !log->ends_in_flush) {
        trace_warn(trace, "The eventlog was not closed: the program was killed, or still runs.");
    }
    if (log->disordered) {
        trace_warn(trace,
                   "Records out of time order, as after a fork, were given the time of the one "
                   "before: %" PRIu64 ".",
                   log->disordered);
    }
    if (log->unknown) {
        trace_warn(trace,
                   "Records of an unknown phase, counter or bucket were skipped: %" PRIu64 ".",
                   log->unknown);
    }
}

static size_t read_batch(struct trace *trace, const struct record **records) {
    struct eventlog *log = trace->source.state;
    batch_empty(&log->batch);
    while (!log->finished && !batch_is_full(&log->batch)) {
        if (!read_record(log)) {
            finish(log);
        }
    }
    *records = log->batch.records;
    return log->batch.count;
}

static void free_log(void *state) {
    struct eventlog *log = state;
    input_free(log->input);
    g_free(log);
}

static void declare_types(struct eventlog *log) {
    struct trace *trace = log->trace;
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = eventlog_kinds[kind];
        log->kinds[kind] = kind == KIND_ALLOC ? ocaml_add_allocations(trace)
                                              : trace_add_type(trace, name, name, "");
    }
    record_type_add_field(log->kinds[KIND_FLUSH], "duration", FIELD_NANOSECONDS);
    for (size_t phase = 0; phase < EVENTLOG_PHASE_COUNT; phase++) {
        log->phases[phase] = phase_types_add(trace, eventlog_phases[phase]);
    }
    for (size_t counter = 0; counter < EVENTLOG_COUNTER_COUNT; counter++) {
        log->counters[counter] = ocaml_add_gauge(trace, eventlog_counters[counter], FIELD_UNSIGNED);
    }
    log->recording = ocaml_add_recording(trace);
}

static bool check_header(const struct input *input, bool swapped, GError **error) {
    if (input->head_size < FILE_HEADER_SIZE) {
        return fail(error, "%s ends inside the header of an OCaml eventlog", input->name);
    }
    const unsigned version = load16(input->head + VERSION_AT, swapped);
    if (version != 1 || load16(input->head + STREAM_AT, swapped) != 0) {
        return fail(error,
                    "%s is an OCaml eventlog of version %u, or some other CTF stream; tickmark "
                    "reads version 1",
                    input->name, version);
    }
    return true;
}

struct trace *ocaml_eventlog_open(struct input *input, const struct read_options *options,
                                  GError **error) {
    const bool swapped = load32(input->head, false) != MAGIC;
    if (!check_header(input, swapped, error)) {
        return NULL;
    }
    struct eventlog *log = g_new0(struct eventlog, 1);
    struct trace *trace = trace_new();
    log->trace = trace;
    log->input = input;
    log->options = *options;
    log->swapped = swapped;
    log->buffer_offset = FILE_HEADER_SIZE;
    trace->format = "OCaml eventlog";
    trace->bytes_total = input->size;
    trace->source = (struct trace_source){read_batch, free_log, log};
    declare_types(log);
    refill(log);
    trace->pid = log->filled >= KIND_AT ? load32(log->buffer + PID_AT, swapped) : 0;
    trace_add_thread(trace, trace->pid);
    return trace;
}
