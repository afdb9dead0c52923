#include "read/tmk/reader.h"

#include "base/error.h"
#include "read/symbols/stored.h"
#include "read/tmk/places.h"
#include "read/tmk/totals.h"
#include "read/tmk/verdict.h"

#include <inttypes.h>

bool tmk_reader_recognises(const void *head, size_t size) {
    return memcmp(head, FILE_MAGIC, MIN(size, sizeof FILE_MAGIC - 1)) == 0;
}

static bool check_header(const struct input *input, GError **error) {
    struct file_header header;
    _Static_assert(sizeof header <= sizeof input->head, "the head holds the file's header");
    if (input->head_size < sizeof header) {
        return fail(error, "%s is cut short inside its header, and holds no data", input->name);
    }
    memcpy(&header, input->head, sizeof header);
    return header.version == FORMAT_VERSION ||
           fail(error,
                "%s is a trace of format version %" PRIu32 ", and this tickmark reads only "
                "version %d",
                input->name, header.version, FORMAT_VERSION);
}

/* Without its process chunk, a trace starts at its earliest piece. */
static void set_clock(struct reader *reader) {
    struct chunk_index *index = &reader->index;
    uint64_t start_ticks = index->has_process ? index->process.start.ticks : UINT64_MAX;
    for (guint each = 0; !index->has_process && each < index->pieces->len; each++) {
        const struct piece *piece = &g_array_index(index->pieces, struct piece_entry, each).piece;
        start_ticks =
            piece->stream == DEFINITIONS_STREAM ? start_ticks : MIN(start_ticks, piece->ticks);
    }
    if (index->has_process) {
        g_array_prepend_val(index->clock_pairs, index->process.start);
    }
    clock_init(&reader->clock, start_ticks, index->clock_pairs);
}

static void read_definitions(struct reader *reader, struct stream *stream) {
    for (struct stream_step step; stream_step(stream, reader->loader, false, &step);) {
        reader->definitions->missing |= step.after_gap;
        const uint64_t *words = step.loaded.words;
        for (size_t offset = 0; offset < step.loaded.count; offset += header_words(words[offset])) {
            definitions_add(reader->definitions, words + offset);
        }
    }
    reader->loader->bytes_read = 0;
}

static void note_overwriting(const struct reader *reader, struct trace *trace,
                             const struct piece *first) {
    const uint64_t time_ns = clock_time(&reader->clock, first->ticks);
    trace->overwritten = true;
    if (first->lane == LANE_PAUSES) {
        trace->pauses_from_ns = MAX(trace->pauses_from_ns, time_ns);
    }
    if (first->lane != LANE_EVENTS) {
        trace->phases_from_ns = MAX(trace->phases_from_ns, time_ns);
    }
}

void reader_take_pieces(struct reader *reader, struct merge_limits limits) {
    struct trace *trace = reader->definitions->trace;
    for (size_t next = 0; next < reader->index.pieces->len;) {
        const struct stream stream = stream_take(&reader->index, &next);
        const struct piece *first = stream_first_piece(&stream);
        if (first->stream == DEFINITIONS_STREAM) {
            stream_continue(&reader->definitions_stream, stream, limits.gap_ticks);
            read_definitions(reader, &reader->definitions_stream);
        } else if (trace->flight && !reader->started && first->position) {
            note_overwriting(reader, trace, first);
        }
    }
    merge_take(reader->merge, &reader->index, limits);
}

/* The tree comes before the records, whose rows name its sites. */
void reader_publish_profile(struct reader *reader, struct tables *tables) {
    places_publish(reader->definitions);
    if (!reader->running) {
        stored_symbols_read(&reader->definitions->trace->profile, reader->index.symbols,
                            &reader->file);
    }
    if (tables) {
        const enum tree_state state = reader->running        ? TREE_CHANGING
                                      : reader->index.closed ? TREE_CLOSED
                                                             : TREE_ABANDONED;
        tree_publish(&reader->tree, tables, reader->definitions, &reader->clock, state);
        tables_clear(tables);
    }
}

static bool is_flight(const struct chunk_index *index) {
    bool flight = index->process.flags & PROCESS_FLIGHT;
    for (guint each = 0; !index->has_process && each < index->pieces->len; each++) {
        flight |= g_array_index(index->pieces, struct piece_entry, each).piece.lane != LANE_EVENTS;
    }
    return flight;
}

/* The thread that first recorded anything, or else the process. */
static uint64_t first_thread(const struct chunk_index *index) {
    for (guint each = 0; each < index->pieces->len; each++) {
        const struct piece *piece = &g_array_index(index->pieces, struct piece_entry, each).piece;
        if (piece->stream != DEFINITIONS_STREAM) {
            return piece->thread;
        }
    }
    return index->process.pid;
}

static void add_first_settings(struct reader *reader) {
    const uint64_t flags = reader->index.process.flags;
    if (flags & (PROCESS_PAUSED | PROCESS_PHASES_OFF)) {
        uint64_t *words = reader->first_settings;
        words[0] = record_header(RECORD_RECORDING, VARIANT_TIMED, 3);
        words[2] = first_thread(&reader->index);
        words[3 + RECORDING_RUNNING] = !(flags & PROCESS_PAUSED);
        uint32_t thread = NO_THREAD;
        decoder_add(reader->decoder, words, 0, &thread);
    }
}

static void finish(struct reader *reader, struct trace *trace) {
    const uint64_t ticks = MAX(merge_facts(reader->merge)->last_ticks, reader->clock.known_ticks);
    const uint64_t end_ns = clock_time(&reader->clock, MAX(ticks, reader->index.end.ticks));
    /* A killed program can have reached its peak after its last record. */
    trace->duration_ns = MAX(trace->duration_ns, MAX(end_ns, trace->profile.peak_ns));
    trace->bytes_read = trace->bytes_total;
    trace->lost_events = reader->index.status.lost;
    trace->writer_ns = reader->index.status.writer_ns;
    if (!reader->only_records) {
        totals_read(reader->definitions, &reader->index, &reader->file, &reader->clock);
    }
    verdict_give(reader, trace);
}

size_t reader_read(struct reader *reader, const struct record **batch) {
    decoder_empty(reader->decoder);
    if (!reader->started) {
        reader->started = true;
        add_first_settings(reader);
    }
    merge_fill(reader->merge);
    if (!reader->decoder->count && !reader->finished) {
        reader->finished = true;
        finish(reader, reader->definitions->trace);
    }
    *batch = reader->decoder->records;
    return reader->decoder->count;
}

static size_t read_batch(struct trace *trace, const struct record **batch) {
    return reader_read(trace->source.state, batch);
}

struct reader *reader_new(struct input *input) {
    struct reader *reader = g_new0(struct reader, 1);
    chunk_file_init(&reader->file, input);
    chunk_index_init(&reader->index);
    return reader;
}

void reader_free(void *state) {
    struct reader *reader = state;
    merge_free(reader->merge);
    decoder_free(reader->decoder);
    rows_clear(&reader->rows);
    tree_facts_clear(&reader->tree);
    definitions_free(reader->definitions);
    piece_loader_free(reader->loader);
    clock_clear(&reader->clock);
    chunk_index_clear(&reader->index);
    chunk_file_clear(&reader->file);
    g_free(reader);
}

struct trace *reader_describe(struct reader *reader, const struct read_options *options) {
    const struct chunk_index *index = &reader->index;
    struct trace *trace = trace_new();
    trace->format = "tickmark " G_STRINGIFY(FORMAT_VERSION);
    trace->program = g_strdup(index->program);
    trace->pid = index->process.pid;
    trace->parent_pid = index->process.parent_pid;
    trace->run = index->process.run;
    trace->forked = index->process.flags & PROCESS_FORKED;
    trace->flight = is_flight(index);
    trace->lost_events = index->status.lost;
    trace->writer_ns = index->status.writer_ns;
    trace->bytes_total = reader->file.input->size;
    trace->source = (struct trace_source){read_batch, reader_free, reader};
    set_clock(reader);
    reader->definitions = definitions_new(trace);
    reader->loader = piece_loader_new(&reader->file);
    reader->loader->definitions = reader->definitions;
    rows_init(&reader->rows, &reader->tree, reader->file.input->size);
    reader->decoder = decoder_new(reader->definitions, &reader->rows, options->only_count_events);
    reader->merge = merge_new(reader->loader, reader->decoder, &reader->clock, options);
    return trace;
}

struct trace *tmk_reader_open(struct input *input, const struct read_options *options,
                              GError **error) {
    if (!check_header(input, error)) {
        return NULL;
    }
    struct reader *reader = reader_new(input);
    chunk_index_build(&reader->index, &reader->file);
    struct trace *trace = reader_describe(reader, options);
    struct tables tables;
    const bool has_tables =
        tables_read(&tables, &reader->index, &reader->file, &reader->clock, trace);
    reader_take_pieces(reader, NO_MERGE_LIMITS);
    reader_publish_profile(reader, has_tables ? &tables : NULL);
    return trace;
}
