/* A refresh looks twice. The first look sets the horizon: the latest time in the file. The second
   comes when threads that were in the middle of an emit have finished it, and so finds every record
   up to the horizon. Later ones are held back until the next refresh.

   The order within a look is what loses nothing. A buffer is reused only once its chunk is written,
   so buffers are copied before the scan for chunks. A record is made only after its site, and both
   after their definitions, so records are taken first, then the tables, and definitions last. */
#include "read/tmk/live/refresh.h"

#include "read/tmk/live/buffer.h"
#include "read/tmk/live/scan.h"
#include "read/tmk/live/times.h"
#include "read/tmk/state.h"

#include <sys/stat.h>
#include <unistd.h>

enum { SETTLING_US = 50 * 1000, TABLE_ATTEMPTS = 3 };

/* Private buffers can reach the file out of order. A gap is real once it has lasted this long. */
#define GAP_PATIENCE_NS UINT64_C(2000000000)

struct live {
    struct reader *reader;
    struct writer writer;
    struct scan scan;
    struct times times;
    GArray *deferred;      /* pieces that were found after their tables had been read */
    uint64_t newest_ticks; /* that were seen */
    bool only_records;
    bool overwritten;
};

static void scan(struct live *live) {
    struct reader *reader = live->reader;
    scan_file(&live->scan, &reader->index, &reader->file, !reader->running);
}

static void copy_buffers(struct live *live) {
    struct reader *reader = live->reader;
    for (guint each = 0; each < live->scan.buffers->len; each++) {
        struct live_buffer *buffer = &g_array_index(live->scan.buffers, struct live_buffer, each);
        live_buffer_copy(buffer, &reader->file, !reader->running, reader->index.pieces);
        live->newest_ticks = MAX(live->newest_ticks, buffer->rest.ticks);
    }
}

static const struct piece_entry *entry_at(const GArray *pieces, guint number) {
    return &g_array_index(pieces, struct piece_entry, number);
}

/* Returns the horizon. */
static uint64_t first_look(struct live *live) {
    struct chunk_index *index = &live->reader->index;
    scan(live);
    copy_buffers(live);
    chunk_index_read_status(index, &live->reader->file);
    for (guint each = 0; each < index->pieces->len; each++) {
        live->newest_ticks = MAX(live->newest_ticks, entry_at(index->pieces, each)->made_ticks);
    }
    for (guint each = 0; each < index->clock_pairs->len; each++) {
        live->newest_ticks = MAX(live->newest_ticks,
                                 g_array_index(index->clock_pairs, struct clock_pair, each).ticks);
    }
    return live->newest_ticks;
}

static void second_look(struct live *live) {
    scan(live);
    copy_buffers(live);
    chunk_index_read_status(&live->reader->index, &live->reader->file);
    scan(live);
}

/* A table can outgrow the chunks that the scan found, which looks like damage. */
static bool read_tables(struct live *live, struct trace *trace, struct tables *tables) {
    struct reader *reader = live->reader;
    for (int attempt = 1;; attempt++) {
        scan(live);
        chunk_index_sort_tables(&reader->index);
        const bool found =
            tables_read(tables, &reader->index, &reader->file, &reader->clock, trace);
        if (!trace->warnings->len || attempt == TABLE_ATTEMPTS ||
            reader->index.status.flags & STATUS_PRIVATE_TABLES) {
            return found;
        }
        tables_clear(tables);
        g_ptr_array_set_size(trace->warnings, 0);
    }
}

/* Of the pieces from `first` on, only definitions stay in this refresh. */
static void gather_definitions(struct live *live, guint first) {
    GArray *pieces = live->reader->index.pieces;
    scan(live);
    copy_buffers(live);
    for (guint each = pieces->len; each-- > first;) {
        const struct piece_entry *entry = entry_at(pieces, each);
        if (entry->piece.stream != DEFINITIONS_STREAM) {
            piece_entries_share(live->deferred, entry, entry + 1);
            g_array_remove_index_fast(pieces, each);
        }
    }
}

static void drop_read_pieces(struct live *live) {
    struct reader *reader = live->reader;
    GArray *unread = merge_give_back(reader->merge);
    for (guint each = 0; each < live->deferred->len; each++) {
        piece_entries_share(unread, entry_at(live->deferred, each),
                            entry_at(live->deferred, each + 1));
    }
    g_array_set_size(live->deferred, 0);
    g_array_unref(reader->index.pieces);
    reader->index.pieces = unread;
}

static struct merge_limits limits_at(const struct live *live, const struct trace *trace,
                                     uint64_t horizon) {
    if (!live->reader->running) {
        return NO_MERGE_LIMITS;
    }
    const uint64_t rate = clock_segment_at(&live->reader->clock, horizon)->rate;
    const wide_product patience =
        trace->flight ? 0 : ((wide_product)GAP_PATIENCE_NS << CLOCK_RATE_SHIFT) / MAX(rate, 1);
    return (struct merge_limits){horizon, patience < horizon ? horizon - (uint64_t)patience : 0};
}

bool live_is_overwritten(const struct trace *trace) {
    const struct live *live = trace->source.state;
    const struct input *input = live->reader->file.input;
    uint8_t start[sizeof(struct file_header) + sizeof(struct chunk_header)];
    struct stat status;
    return live->overwritten || pread(input->descriptor, start, sizeof start, 0) != sizeof start ||
           memcmp(start, input->head, sizeof start) != 0 ||
           (fstat(input->descriptor, &status) == 0 && (uint64_t)status.st_size < input->size);
}

/* A program with nothing to record still runs on. */
static void note_elapsed(const struct live *live, struct trace *trace, int64_t now_us) {
    const uint64_t start_ns = live->writer.process.start.nanoseconds;
    const uint64_t now_ns = (uint64_t)now_us * 1000;
    if (live->reader->running && live->writer.seen && now_ns > start_ns) {
        trace->duration_ns = now_ns - start_ns;
    }
}

bool live_refresh(struct trace *trace) {
    struct live *live = trace->source.state;
    struct reader *reader = live->reader;
    const int64_t now_us = g_get_monotonic_time();
    live->overwritten = live_is_overwritten(trace);
    if (live->overwritten) {
        trace_warn(trace, "The file was cut or overwritten while it was being followed.");
        trace->complete = false;
        return false;
    }
    if (reader->started) {
        drop_read_pieces(live);
    }
    const uint64_t horizon = first_look(live);
    reader->running = !reader->index.closed && writer_is_writing(&live->writer, reader->file.input);
    if (reader->running) {
        g_usleep(SETTLING_US);
    }
    second_look(live);
    const guint taken = reader->index.pieces->len;
    times_set_clock(&live->times, &reader->clock, reader->index.clock_pairs,
                    merge_facts(reader->merge)->last_ticks);

    g_ptr_array_set_size(trace->warnings, 0);
    reader->only_records = live->only_records && reader->running;
    reader->rows.unknown_sites &= !live->only_records;
    struct tables tables;
    const bool has_tables = !reader->only_records && read_tables(live, trace, &tables);
    gather_definitions(live, taken);
    chunk_index_sort_pieces(&reader->index);
    reader_take_pieces(reader, limits_at(live, trace, horizon));
    reader_publish_profile(reader, has_tables ? &tables : NULL);
    reader->rows.room = MAX(reader->rows.room, reader->tree.site_count);
    reader->finished = false;
    trace->bytes_total = reader->file.input->size;
    note_elapsed(live, trace, now_us);
    return reader->running;
}

static size_t read_batch(struct trace *trace, const struct record **batch) {
    struct live *live = trace->source.state;
    const size_t count = reader_read(live->reader, batch);
    times_keep_order(&live->times, live->reader->decoder->records, count);
    return count;
}

static void free_live(void *state) {
    struct live *live = state;
    reader_free(live->reader);
    scan_clear(&live->scan);
    times_clear(&live->times);
    g_array_unref(live->deferred);
    g_free(live);
}

struct trace *live_open(struct input *input, const struct writer *writer,
                        const struct read_options *options) {
    struct live *live = g_new(struct live, 1);
    *live = (struct live){.reader = reader_new(input),
                          .writer = *writer,
                          .deferred = piece_entries_new(),
                          .only_records = options->only_records};
    live->reader->running = true;
    scan_init(&live->scan);
    times_init(&live->times);
    scan(live);
    struct trace *trace = reader_describe(live->reader, options);
    trace->source = (struct trace_source){read_batch, free_live, live};
    return trace;
}
