/* An eventlog is one stream of records whose kind gives their size, in the writer's byte order. */
#include "read/ocaml/eventlog.h"

#include "base/error.h"
#include "model/figure.h"
#include "read/common_types.h"
#include "read/ocaml/batch.h"
#include "read/ocaml/eventlog_names.h"
#include "read/ocaml/nesting.h"
#include "read/ocaml/read_ahead.h"

#include <inttypes.h>

#define MAGIC UINT32_C(0xC1FC1FC1)

enum { FILE_HEADER_SIZE = 8, VERSION_AT = 4, STREAM_AT = 6, PID_AT = 8, KIND_AT = 12 };
enum { PAYLOAD_AT = 16, ID_AT = 24, LOOKAHEAD = 64, BUFFER_SIZE = 128 * 1024 };
enum { LONG_FILE_SIZE = 1 << 20 };

static const uint8_t record_sizes[KIND_COUNT] = {18, 18, 26, 25, 24};

struct eventlog {
    struct trace *trace;
    struct input *input;
    struct read_options options;
    bool swapped;
    bool finished;
    uint32_t pid;
    struct read_ahead *ahead;

    /* What changes below belongs to the thread that reads ahead, until it has ended. */
    const char *stopped; /* why, or NULL */
    bool cut;            /* the file ends inside a record */
    uint64_t counts[KIND_COUNT];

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
    struct sample_totals totals[EVENTLOG_COUNTER_COUNT];
    struct nesting nesting;

    struct record_type *kinds[KIND_COUNT];
    struct phase_types phases[EVENTLOG_PHASE_COUNT];
    struct record_type *counters[EVENTLOG_COUNTER_COUNT];
    const struct record_type *recording;
    const struct record_type *collection;

    struct batch *batch;
    uint8_t
        buffer[BUFFER_SIZE + LOOKAHEAD]; /* fields are loaded before the record is known whole */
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
}

static inline union value *add(struct eventlog *log, enum role role,
                               const struct record_type *type) {
    return batch_add(log->batch, role, type, log->time_ns, 0);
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

/* The pid and the kind, as one word in the file's byte order. */
static inline uint64_t signature(uint32_t pid, uint32_t kind, bool swapped) {
    const uint32_t words[] = {swapped ? __builtin_bswap32(pid) : pid,
                              swapped ? __builtin_bswap32(kind) : kind};
    return load64((const uint8_t *)words, false);
}

/* Reads a whole record, and on while they are phases and counters with nothing odd about them, as
   nearly all are. The state is in locals, for stores to the batch could alias it. */
__attribute__((always_inline)) static inline void read_usual(struct eventlog *log, bool swapped) {
    struct batch *batch = log->batch;
    struct record *out = batch->records + batch->count;
    union value *values = batch->values + batch->values_used;
    const uint8_t *record = log->buffer + log->position;
    /* A counter is the longest record, and may give two. So those before `end` are whole, and fit.
     */
    const size_t longest = record_sizes[KIND_COUNTER];
    const size_t room = (BATCH_SIZE - MIN(batch->count, BATCH_SIZE)) * longest / 2;
    const uint8_t *end =
        log->buffer + MIN(log->filled - MIN(log->filled, longest), log->position + room);
    const uint64_t entry = signature(log->pid, KIND_ENTRY, swapped);
    const uint64_t exit = signature(log->pid, KIND_EXIT, swapped);
    const uint64_t sample = signature(log->pid, KIND_COUNTER, swapped);
    uint64_t time_ns = log->time_ns;
    uint64_t leaves = 0;
    do {
        record_prefetch_after(out);
        const uint64_t next_ns = load64(record, swapped);
        const uint64_t found = load64(record + PID_AT, false);
        if (G_UNLIKELY(next_ns < time_ns)) {
            break;
        }
        if (found == sample) {
            const size_t counter = load16(record + ID_AT, swapped);
            if (G_UNLIKELY(counter >= EVENTLOG_COUNTER_COUNT)) {
                break;
            }
            const uint64_t value = load64(record + PAYLOAD_AT, swapped);
            if (log->options.only_total_gauges) {
                sample_totals_add(&log->totals[counter], value);
            } else {
                *out++ = (struct record){next_ns, log->counters[counter], values, 0, ROLE_GAUGE};
                values++->number = value;
            }
            if (counter == EVENTLOG_MINOR_PROMOTED) {
                *out++ = (struct record){next_ns, log->collection, ocaml_minor_collection, 0,
                                         ROLE_COLLECTION};
            }
            log->counts[KIND_COUNTER]++;
            record += record_sizes[KIND_COUNTER];
            time_ns = next_ns;
            continue;
        }
        const size_t phase = load16(record + PAYLOAD_AT, swapped);
        if (G_UNLIKELY(phase >= EVENTLOG_PHASE_COUNT)) {
            break;
        }
        const struct phase_types *types = &log->phases[phase];
        const uint8_t *after = record + record_sizes[KIND_ENTRY];
        /* Most phases have nothing inside them, and so leave the nesting as it is. */
        if (found == entry && after < end && load64(after + PID_AT, false) == exit &&
            load16(after + PAYLOAD_AT, swapped) == phase && load64(after, swapped) >= next_ns &&
            nesting_is_inside(&log->nesting)) {
            time_ns = load64(after, swapped);
            *out++ = (struct record){next_ns, types->inner, values, 0, ROLE_BEGIN};
            *out++ = (struct record){time_ns, types->inner, values, 0, ROLE_END};
            leaves++;
            record = after + record_sizes[KIND_EXIT];
            continue;
        }
        if (found == entry && G_LIKELY(log->nesting.depth < NESTING_LIMIT)) {
            *out++ = (struct record){next_ns, nesting_begin(&log->nesting, (uint16_t)phase, types),
                                     values, 0, ROLE_BEGIN};
            log->counts[KIND_ENTRY]++;
        } else if (G_LIKELY(found == exit)) {
            *out++ = (struct record){next_ns, nesting_end(&log->nesting, (uint16_t)phase, types),
                                     values, 0, ROLE_END};
            log->counts[KIND_EXIT]++;
        } else {
            break;
        }
        record += record_sizes[KIND_ENTRY];
        time_ns = next_ns;
    } while (record < end);
    log->counts[KIND_ENTRY] += leaves;
    log->counts[KIND_EXIT] += leaves;
    log->time_ns = time_ns;
    log->position = (size_t)(record - log->buffer);
    batch->count = (size_t)(out - batch->records);
    batch->values_used = (size_t)(values - batch->values);
}

__attribute__((noinline)) static void read_usual_native(struct eventlog *log) {
    read_usual(log, false);
}

static bool is_unknown(const uint8_t *record, uint32_t kind, bool swapped) {
    return kind == KIND_COUNTER ? load16(record + ID_AT, swapped) >= EVENTLOG_COUNTER_COUNT
                                : load16(record + PAYLOAD_AT, swapped) >= EVENTLOG_PHASE_COUNT;
}

static void read_whole_record(struct eventlog *log, uint8_t *record, uint32_t kind) {
    const bool swapped = log->swapped;
    const uint64_t time_ns = load64(record, swapped);
    log->ends_in_flush = kind == KIND_FLUSH;
    if (time_ns < log->flush_ns && kind != KIND_FLUSH) {
        set_paused(log, true);
        log->position += record_sizes[kind];
        return;
    }
    if (time_ns < log->time_ns) {
        const uint64_t stamp = swapped ? __builtin_bswap64(log->time_ns) : log->time_ns;
        memcpy(record, &stamp, sizeof stamp);
        log->disordered++;
    }
    log->time_ns = MAX(log->time_ns, time_ns);
    if (kind != KIND_FLUSH) {
        set_paused(log, false);
    }
    if (kind == KIND_FLUSH) {
        add_flush(log, record);
    } else if (kind == KIND_ALLOC) {
        add_allocations(log, record[ID_AT], load64(record + PAYLOAD_AT, swapped));
    } else if (is_unknown(record, kind, swapped)) {
        log->unknown++;
    } else if (kind == KIND_ENTRY && log->nesting.depth == NESTING_LIMIT) {
        log->stopped = "phases nest more than 256 deep";
        return;
    } else {
        swapped ? read_usual(log, true) : read_usual_native(log);
        return;
    }
    log->counts[kind]++;
    log->position += record_sizes[kind];
}

/* Returns false at the end of the file. */
static bool read_records(struct eventlog *log) {
    if (log->filled - log->position < LOOKAHEAD) {
        refill(log);
    }
    const size_t left = log->filled - log->position;
    if (!left && log->buffer_offset == log->input->size) {
        return false;
    }
    uint8_t *record = log->buffer + log->position;
    const uint32_t kind = load32(record + KIND_AT, log->swapped);
    if (left < PAYLOAD_AT || (kind < KIND_COUNT && left < record_sizes[kind])) {
        log->stopped = "the file ends inside a record";
        log->cut = !log->input->failure;
    } else if (kind >= KIND_COUNT || load32(record + PID_AT, log->swapped) != log->pid) {
        log->stopped = "the rest is damaged, as it is when the program forks";
    } else {
        read_whole_record(log, record, kind);
    }
    return !log->stopped;
}

static bool fill_batch(void *state, struct batch *batch) {
    struct eventlog *log = state;
    bool more = true;
    for (log->batch = batch; more && !batch_is_full(batch);) {
        more = read_records(log);
    }
    batch->bytes_read = log->buffer_offset;
    return more;
}

static void finish(struct eventlog *log) {
    struct trace *trace = log->trace;
    log->finished = true;
    trace->duration_ns = log->time_ns;
    trace->complete = !log->stopped && log->ends_in_flush && !log->disordered;
    ocaml_set_buckets(trace, log->buckets, eventlog_buckets);
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        log->kinds[kind]->event_count = log->counts[kind];
    }
    for (size_t counter = 0; counter < EVENTLOG_COUNTER_COUNT; counter++) {
        log->counters[counter]->totalled = log->totals[counter];
    }
    if (log->stopped && !log->cut) {
        trace_warn(trace, "Reading stopped at byte %" PRIu64 " of %" PRIu64 ": %s.",
                   log->buffer_offset + log->position, log->input->size,
                   log->input->failure ? g_strerror(log->input->failure) : log->stopped);
    } else if (log->cut || !log->ends_in_flush) {
        trace_warn(trace, "The eventlog was not closed: the program was killed or still runs, or "
                          "the file was cut. "
                          "What the runtime had not flushed is missing, which can be thousands of "
                          "records and most of the run, so totals are too low.");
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
    for (const struct batch *batch = NULL; (batch = read_ahead_next(log->ahead));) {
        trace->bytes_read = batch->bytes_read;
        if (log->options.on_progress) {
            log->options.on_progress(log->options.context, trace);
        }
        if (batch->count) {
            *records = batch->records;
            return batch->count;
        }
    }
    if (!log->finished) {
        finish(log);
    }
    return 0;
}

static void free_log(void *state) {
    struct eventlog *log = state;
    read_ahead_free(log->ahead);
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
        log->phases[phase] = phase_types_add(trace, eventlog_phases[phase], PHASE_PLAIN);
    }
    for (size_t counter = 0; counter < EVENTLOG_COUNTER_COUNT; counter++) {
        log->counters[counter] =
            gauge_type_add(trace, eventlog_counters[counter].name, FIELD_UNSIGNED,
                           eventlog_counters[counter].description);
    }
    log->collection = ocaml_add_collection(trace);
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
    trace->pid = log->pid = log->filled >= KIND_AT ? load32(log->buffer + PID_AT, swapped) : 0;
    trace_add_thread(trace, trace->pid);
    log->ahead = read_ahead_new(fill_batch, log, input->size >= LONG_FILE_SIZE);
    return trace;
}
