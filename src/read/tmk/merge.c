#include "read/tmk/merge.h"

#include "base/numbering.h"

/* A piece can unpack to a thousand times its size, so the memory for open ones has a limit. */
enum { LEAST_MEMORY_LIMIT = 256 << 20, MEMORY_FOR_FILE_BYTE = 16 };

struct cursor {
    uint64_t ticks; /* no later than its next record */
    uint64_t rank;  /* the lower goes first at equal ticks */
    const uint64_t *next;
    const uint64_t *end;
    uint32_t thread;
    uint32_t capacity;
    uint64_t *words;
    uint64_t first_thread_word;
    bool is_definitions;
    bool started;
    bool holds_no_phases; /* in flight mode */
    struct stream stream;
};

struct merge {
    struct piece_loader *loader;
    struct decoder *decoder;
    const struct clock *clock;
    struct read_options options;
    struct merge_facts facts;
    GArray *cursors;       /* of struct cursor */
    GHashTable *by_stream; /* the index of each */
    struct merge_limits limits;
    bool follows;         /* a file that was still being written */
    bool resumed;         /* these are not its first pieces */
    struct cursor **heap; /* the earliest first */
    size_t heap_size;
    uint64_t words_left; /* of the limit on memory */
};

static bool is_before(const struct cursor *left, const struct cursor *right) {
    return left->ticks != right->ticks ? left->ticks < right->ticks : left->rank < right->rank;
}

/* The place of the earlier child, or 0 if there is none. */
static size_t first_child(const struct merge *merge, size_t place) {
    const size_t left = 2 * place + 1;
    if (left + 1 >= merge->heap_size) {
        return left < merge->heap_size ? left : 0;
    }
    return left + is_before(merge->heap[left + 1], merge->heap[left]);
}

static void sift_down(struct merge *merge, size_t place) {
    struct cursor *cursor = merge->heap[place];
    for (size_t child = 0;
         (child = first_child(merge, place)) && is_before(merge->heap[child], cursor);
         place = child) {
        merge->heap[place] = merge->heap[child];
    }
    merge->heap[place] = cursor;
}

static struct cursor cursor_of(struct stream stream) {
    const struct piece *first = stream_first_piece(&stream);
    const bool is_definitions = first->stream == DEFINITIONS_STREAM;
    const uint64_t lanes_above = LANE_COUNT - MIN(first->lane, (uint32_t)LANE_PAUSES);
    return (struct cursor){
        .ticks = is_definitions ? 0 : first->ticks,
        .rank = is_definitions ? 0 : lanes_above << 32 | first->stream,
        .thread = NO_THREAD,
        .first_thread_word = first->thread,
        .is_definitions = is_definitions,
        .holds_no_phases = first->lane == LANE_EVENTS,
    };
}

struct merge *merge_new(struct piece_loader *loader, struct decoder *decoder,
                        const struct clock *clock, const struct read_options *options) {
    struct merge *merge = g_new(struct merge, 1);
    const uint64_t memory = LEAST_MEMORY_LIMIT + MEMORY_FOR_FILE_BYTE * loader->file->input->size;
    *merge = (struct merge){
        .loader = loader,
        .decoder = decoder,
        .clock = clock,
        .options = *options,
        .by_stream = numbering_new(),
        .cursors = g_array_new(false, false, sizeof(struct cursor)),
        .words_left = memory / sizeof(uint64_t),
    };
    return merge;
}

static struct cursor *cursor_at(const struct merge *merge, size_t number) {
    return &g_array_index(merge->cursors, struct cursor, number);
}

/* Time starts again at the earliest stream, so that a record that came late keeps its own. */
void merge_take(struct merge *merge, const struct chunk_index *index, struct merge_limits limits) {
    for (size_t next = 0; next < index->pieces->len;) {
        const struct stream stream = stream_take(index, &next);
        const uint32_t name = stream_first_piece(&stream)->stream;
        uint32_t number = numbering_find(merge->by_stream, name);
        if (number == NO_NUMBER) {
            const struct cursor cursor = cursor_of(stream);
            number = numbering_set(merge->by_stream, name, merge->cursors->len);
            g_array_append_val(merge->cursors, cursor);
        }
        stream_continue(&cursor_at(merge, number)->stream, stream, limits.gap_ticks);
    }
    merge->limits = limits;
    merge->follows |= limits.ticks != UINT64_MAX;
    merge->facts.last_ticks = merge->clock->start_ticks;
    merge->heap_size = merge->cursors->len;
    merge->heap = g_renew(struct cursor *, merge->heap, merge->heap_size);
    for (size_t place = merge->heap_size; place--;) {
        merge->heap[place] = cursor_at(merge, place);
        merge->heap[place]->started |= merge->resumed;
        sift_down(merge, place);
    }
    merge->resumed = true;
}

GArray *merge_give_back(struct merge *merge) {
    GArray *unread = piece_entries_new();
    for (guint number = 0; number < merge->cursors->len; number++) {
        struct stream *stream = &cursor_at(merge, number)->stream;
        piece_entries_share(unread, stream->sealed, stream->sealed_end);
        piece_entries_share(unread, stream->live, stream->live_end);
        stream_continue(stream, (struct stream){0}, 0);
    }
    merge->heap_size = 0;
    return unread;
}

void merge_free(struct merge *merge) {
    for (guint number = 0; number < merge->cursors->len; number++) {
        g_free(cursor_at(merge, number)->words);
    }
    g_array_unref(merge->cursors);
    g_hash_table_unref(merge->by_stream);
    g_free(merge->heap);
    g_free(merge);
}

const struct merge_facts *merge_facts(const struct merge *merge) { return &merge->facts; }

static void release_words(struct merge *merge, struct cursor *cursor) {
    g_clear_pointer(&cursor->words, g_free);
    cursor->next = cursor->end = NULL;
    merge->words_left += cursor->capacity;
    cursor->capacity = 0;
}

static bool hold_words(struct merge *merge, struct cursor *cursor, struct loaded_piece piece) {
    if (piece.count > cursor->capacity) {
        release_words(merge, cursor);
        if (piece.count > merge->words_left) {
            merge->facts.too_wide = true;
            return false;
        }
        merge->words_left -= piece.count;
        cursor->capacity = (uint32_t)piece.count;
        cursor->words = g_new(uint64_t, piece.count);
    }
    if (piece.count) {
        cursor->next = memcpy(cursor->words, piece.words, piece.count * sizeof *piece.words);
        cursor->end = cursor->next + piece.count;
    }
    return true;
}

static void add_gap(struct merge *merge, struct cursor *cursor) {
    if (cursor->thread == NO_THREAD) {
        cursor->thread = decoder_thread(merge->decoder, cursor->first_thread_word);
    }
    /* A follower cannot keep up with a busy ring of events, which must not cost it the pauses. */
    if (merge->facts.outrun && cursor->holds_no_phases && merge->options.only_count_events) {
        rows_forget(merge->decoder->rows, cursor->thread);
        return;
    }
    merge->facts.gaps++;
    decoder_add_gap(merge->decoder, clock_time(merge->clock, merge->facts.last_ticks),
                    cursor->thread);
}

static void show_progress(const struct merge *merge) {
    struct trace *trace = merge->decoder->trace;
    trace->bytes_read = MIN(merge->loader->bytes_read, trace->bytes_total);
    if (merge->options.on_progress) {
        merge->options.on_progress(merge->options.context, trace);
    }
}

/* Returns false at the end of the stream. */
static bool refill(struct merge *merge, struct cursor *cursor) {
    struct stream_step step;
    const bool counting = merge->options.only_count_events && !cursor->is_definitions;
    if (!stream_step(&cursor->stream, merge->loader, counting, &step)) {
        return false;
    }
    show_progress(merge);
    const bool was_overwritten = merge->decoder->trace->flight && !cursor->started;
    cursor->started = true;
    if (step.after_gap && !was_overwritten && !cursor->is_definitions) {
        merge->facts.outrun |= merge->follows && merge->decoder->trace->flight;
        add_gap(merge, cursor);
    }
    if (step.header && !cursor->is_definitions) {
        cursor->thread = decoder_thread(merge->decoder, step.header->thread);
        if (step.after_gap || !step.loaded.count) {
            cursor->ticks = MAX(cursor->ticks, step.header->ticks);
        }
    }
    return hold_words(merge, cursor, step.loaded);
}

/* The latest ticks that the first cursor may pass on before another's turn. */
static uint64_t limit_of_run(const struct merge *merge) {
    const size_t place = first_child(merge, 0);
    if (!place) {
        return UINT64_MAX;
    }
    const struct cursor *second = merge->heap[place];
    return second->ticks - (second->rank < merge->heap[0]->rank);
}

/* Decodes until the piece ends, the batch is full or it is another stream's turn. */
static void run(struct merge *merge, struct cursor *cursor) {
    struct decoder *decoder = merge->decoder;
    const struct definitions *definitions = decoder->definitions;
    const size_t step_for_event = !decoder->only_count_events;
    const uint64_t limit = MIN(limit_of_run(merge), merge->limits.ticks);
    uint64_t now = merge->facts.last_ticks;
    struct clock_segment segment = *clock_segment_at(merge->clock, now);
    const uint64_t *next = cursor->next;
    size_t count = decoder->count;
    for (const uint64_t *end = cursor->end; next < end && count < BATCH_SIZE;) {
        const uint64_t header = *next;
        if (header_is_timed(header)) {
            if (next[1] > limit) {
                cursor->ticks = next[1];
                break;
            }
            now = MAX(now, next[1]);
            if (G_UNLIKELY(now > segment.last_ticks)) {
                segment = *clock_segment_at(merge->clock, now);
            }
        }
        const uint64_t time_ns = clock_segment_time(&segment, now);
        const struct meaning *meaning = definitions_meaning(definitions, header);
        if (G_LIKELY(is_plain_event(meaning, header) && cursor->thread != NO_THREAD)) {
            meaning->type->event_count++;
            decoder->records[count] =
                (struct record){time_ns, meaning->type, (const union value *)record_fields(next),
                                cursor->thread, ROLE_EVENT};
            count += step_for_event;
        } else {
            decoder->count = count;
            decoder_add(decoder, next, time_ns, &cursor->thread);
            count = decoder->count;
        }
        next += header_words(header);
    }
    cursor->next = next;
    decoder->count = count;
    merge->facts.last_ticks = now;
}

void merge_fill(struct merge *merge) {
    struct decoder *decoder = merge->decoder;
    while (merge->heap_size && decoder->count < BATCH_SIZE &&
           merge->heap[0]->ticks <= merge->limits.ticks) {
        struct cursor *cursor = merge->heap[0];
        merge->facts.last_ticks = MAX(merge->facts.last_ticks, cursor->ticks);
        /* The batch may point into the words that a refill replaces. And a thread's name must not
           change while records from before the change are in the batch. */
        if (decoder->count && (cursor->next == cursor->end || cursor->is_definitions)) {
            return;
        }
        if (cursor->next != cursor->end) {
            run(merge, cursor);
        } else if (!refill(merge, cursor)) {
            release_words(merge, cursor);
            cursor->ticks = merge->facts.last_ticks;
            merge->heap[0] = merge->heap[--merge->heap_size];
        }
        sift_down(merge, 0);
    }
}
