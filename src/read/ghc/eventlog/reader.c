/* Surveys the file, and merges its streams by time. */
#include "read/ghc/eventlog/reader.h"

#include "read/ghc/eventlog/sites.h"
#include "read/ghc/eventlog/stream.h"
#include "read/ghc/eventlog/survey.h"
#include "read/ghc/eventlog/types.h"

#include <inttypes.h>

struct reader {
    struct eventlog log;
    struct timeline *timeline;
    GPtrArray *streams; /* a heap, with the earliest first */
    struct batch batch;
    uint64_t delayed; /* records that came too late for their time */
    bool changed;     /* the file, since the survey */
};

bool ghc_eventlog_recognises(const void *head, size_t size) {
    return size >= 4 && memcmp(head, "hdrb", 4) == 0;
}

static void free_stream(struct reader *reader, struct stream *stream) {
    reader->changed |= stream->cursor.failed;
    cursor_clear(&stream->cursor);
    g_free(stream);
}

static bool precedes(const struct stream *left, const struct stream *right) {
    return left->time_ns != right->time_ns ? left->time_ns < right->time_ns
                                           : left->rank < right->rank;
}

static void sink(GPtrArray *heap, guint index) {
    void **streams = heap->pdata;
    void *sinking = streams[index];
    for (guint child = 0; (child = 2 * index + 1) < heap->len; index = child) {
        child += child + 1 < heap->len && precedes(streams[child + 1], streams[child]);
        if (!precedes(streams[child], sinking)) {
            break;
        }
        streams[index] = streams[child];
    }
    streams[index] = sinking;
}

static void add_stream(struct reader *reader, struct stream *(*make)(struct stream),
                       uint32_t thread) {
    struct stream *stream = make((struct stream){.rank = reader->streams->len,
                                                 .thread = thread,
                                                 .log = &reader->log,
                                                 .timeline = reader->timeline});
    if (stream->advance(stream)) {
        g_ptr_array_add(reader->streams, stream);
    } else {
        free_stream(reader, stream);
    }
}

static void add_streams(struct reader *reader) {
    const struct trace *trace = reader->log.trace;
    uint32_t runtime = 0;
    for (uint32_t thread = 0; thread < trace->threads->len; thread++) {
        add_stream(reader, ghc_collector_stream, thread);
        add_stream(reader, ghc_event_stream, thread);
        runtime = trace_thread(trace, thread)->id == NO_CAPABILITY ? thread : runtime;
    }
    add_stream(reader, ghc_snapshot_stream, runtime);
    for (guint index = reader->streams->len / 2; index--;) {
        sink(reader->streams, index);
    }
}

static void warn_of_reading(struct reader *reader) {
    struct trace *trace = reader->log.trace;
    if (reader->delayed) {
        trace_warn(trace, "Events out of time order, which were given a later time: %" PRIu64 ".",
                   reader->delayed);
    }
    if (reader->changed) {
        trace->complete = false;
        trace_warn(trace, "The file changed while it was being read.");
    }
    reader->delayed = 0;
    reader->changed = false;
}

static void show_progress(struct reader *reader) {
    struct trace *trace = reader->log.trace;
    const double share = (double)reader->batch.time_ns / ((double)trace->duration_ns + 1);
    trace->bytes_read = (uint64_t)((double)trace->bytes_total * (1 + MIN(share, 1)) / 2);
    if (reader->log.options.on_progress) {
        reader->log.options.on_progress(reader->log.options.context, trace);
    }
}

static size_t read_batch(struct trace *trace, const struct record **records) {
    struct reader *reader = trace->source.state;
    struct batch *batch = &reader->batch;
    GPtrArray *streams = reader->streams;
    batch_empty(batch);
    while (streams->len && !batch->full) {
        struct stream *stream = streams->pdata[0];
        const uint64_t time_ns = stream->time_ns - MIN(reader->log.origin_ns, stream->time_ns);
        reader->delayed += time_ns < batch->time_ns;
        batch->time_ns = MAX(batch->time_ns, time_ns);
        stream->emit(stream, batch);
        if (!stream->advance(stream)) {
            free_stream(reader, g_ptr_array_steal_index_fast(streams, 0));
        }
        if (streams->len) {
            sink(streams, 0);
        }
    }
    if (!streams->len) {
        warn_of_reading(reader);
        waits_judge(&reader->log.waits, trace);
    }
    show_progress(reader);
    *records = batch->records;
    return batch->record_count;
}

static void free_reader(void *state) {
    struct reader *reader = state;
    struct eventlog *log = &reader->log;
    for (guint index = 0; index < reader->streams->len; index++) {
        free_stream(reader, reader->streams->pdata[index]);
    }
    g_ptr_array_unref(reader->streams);
    batch_empty(&reader->batch);
    g_string_chunk_free(reader->batch.strings);
    timeline_free(reader->timeline);
    for (guint index = 0; index < log->capabilities->len; index++) {
        g_array_unref(capability_at(log, index)->extents);
    }
    g_array_unref(log->capabilities);
    g_array_unref(log->profile_extents);
    ghc_sites_free(log->sites);
    census_clear(&log->census);
    g_hash_table_unref(log->types);
    g_clear_pointer(&log->input, input_free);
    g_free(reader);
}

struct trace *ghc_eventlog_open(struct input *input, const struct read_options *options,
                                GError **error) {
    struct trace *trace = trace_new();
    struct reader *reader = g_new0(struct reader, 1);
    trace->format = "GHC eventlog";
    trace->bytes_total = input->size;
    trace->source = (struct trace_source){read_batch, free_reader, reader};
    reader->timeline = timeline_new(trace);
    reader->streams = g_ptr_array_new();
    reader->batch.strings = g_string_chunk_new(4096);

    struct eventlog *log = &reader->log;
    log->trace = trace;
    log->input = input;
    log->options = *options;
    log->capabilities = g_array_new(false, false, sizeof(struct capability));
    log->profile_extents = g_array_new(false, false, sizeof(struct extent));
    log->sites = ghc_sites_new();
    log->types = g_hash_table_new(NULL, NULL);
    census_init(&log->census, trace);
    if (!ghc_survey(log, error)) {
        log->input = NULL;
        trace_free(trace);
        return NULL;
    }
    ghc_types_count(log);
    ghc_sites_define(log);
    add_streams(reader);
    return trace;
}
