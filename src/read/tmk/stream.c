#include "read/tmk/stream.h"

struct stream stream_take(const struct chunk_index *index, size_t *next) {
    const struct piece_entry *entries = &g_array_index(index->pieces, struct piece_entry, 0);
    const struct piece_entry *first = &entries[*next];
    const struct piece_entry *live = first;
    for (; *next < index->pieces->len && entries[*next].piece.stream == first->piece.stream;
         ++*next) {
        live += entries[*next].chunk.kind == CHUNK_RECORDS;
    }
    return (struct stream){.sealed = first,
                           .sealed_end = live,
                           .live = live,
                           .live_end = &entries[*next],
                           .gap_ticks = UINT64_MAX};
}

void stream_continue(struct stream *stream, struct stream later, uint64_t gap_ticks) {
    later.position = stream->position;
    later.broken = stream->broken;
    later.gap_ticks = gap_ticks;
    *stream = later;
}

/* A live piece comes next only if it may hold a position that no sealed one does. */
static bool live_is_next(const struct stream *stream) {
    if (stream->live == stream->live_end || stream->sealed == stream->sealed_end) {
        return stream->live != stream->live_end;
    }
    return stream->sealed->piece.position > MAX(stream->position, stream->live->piece.position);
}

const struct piece *stream_first_piece(const struct stream *stream) {
    if (live_is_next(stream)) {
        return &stream->live->piece;
    }
    return stream->sealed < stream->sealed_end ? &stream->sealed->piece : NULL;
}

/* The last event before a gap or the end gives it its time, so must be decoded. */
static bool goes_on(const struct stream *stream, const struct piece_entry *entry) {
    return entry->chunk.kind == CHUNK_RECORDS && stream->sealed < stream->sealed_end &&
           stream->sealed->piece.position - entry->piece.position <= PIECE_WORD_LIMIT;
}

bool stream_step(struct stream *stream, struct piece_loader *loader, bool only_count_events,
                 struct stream_step *step) {
    *step = (struct stream_step){0};
    while (stream_first_piece(stream)) {
        const struct piece_entry **next = live_is_next(stream) ? &stream->live : &stream->sealed;
        const struct piece_entry *entry = *next;
        const uint64_t start = entry->piece.position;
        if (start > stream->position && entry->made_ticks > stream->gap_ticks) {
            return false;
        }
        ++*next;
        const uint64_t skipped = stream->position - MIN(stream->position, start);
        step->loaded = only_count_events && !skipped && goes_on(stream, entry)
                           ? piece_load_counting(loader, entry)
                           : piece_load(loader, entry, skipped);
        loader->bytes_read += entry->chunk.size;
        if (step->loaded.span) {
            step->header = skipped ? NULL : &entry->piece;
            step->after_gap = start > stream->position;
            stream->position = start + skipped + step->loaded.span;
            stream->broken = !step->loaded.whole;
            return true;
        }
        stream->broken |= !step->loaded.whole && !skipped;
    }
    step->after_gap = stream->broken;
    stream->broken = false;
    return step->after_gap;
}
