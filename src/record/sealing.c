#include "record/sealing.h"

#include "format/checksum.h"
#include "record/batch.h"
#include "record/definitions.h"
#include "record/draft.h"
#include "record/output.h"
#include "record/section.h"

#include <errno.h>
#include <string.h>

#define PATIENCE_NS UINT64_C(1000000000)

static struct sealing {
    struct buffer *first;
    struct buffer *last;
    size_t queued;
    unsigned writing; /* threads that are at the output, without the lock */
    unsigned waiting;
    uint32_t progress; /* counts finished writes */
    bool stalled;      /* patience has run out since the last of them */
    bool closing;
    uint64_t lost_written;
} sealing;

static bool holds_definitions(const struct buffer *buffer) {
    return buffer->rest.stream == DEFINITIONS_STREAM;
}

/* Definitions go first, so that no record reaches the output before its type. */
void tmk_sealing_queue(struct buffer *buffer) {
    struct buffer **place =
        holds_definitions(buffer) || !sealing.first ? &sealing.first : &sealing.last->next;
    buffer->state = BUFFER_QUEUED;
    buffer->next = *place;
    *place = buffer;
    sealing.last = buffer->next ? sealing.last : buffer;
    sealing.queued++;
}

size_t tmk_sealing_queued(void) { return sealing.queued; }

static struct buffer *dequeue_after(struct buffer *before) {
    struct buffer **place = before ? &before->next : &sealing.first;
    struct buffer *buffer = *place;
    if (buffer) {
        *place = buffer->next;
        sealing.last = buffer->next ? sealing.last : before;
        sealing.queued--;
    }
    return buffer;
}

static void await_progress(bool let_signals_in) {
    const uint32_t progress = sealing.progress;
    sealing.waiting++;
    tmk_unlock();
    tmk_os_wait(&sealing.progress, progress, 50);
    if (let_signals_in) {
        tmk_section_poll(-1, 0);
    }
    tmk_lock();
    sealing.waiting--;
}

static bool output_is_taken(void) { return sealing.writing && output_is_sequential(); }

/* False if the trace has been closed meanwhile. Between this and end_turn it cannot be. */
static bool begin_turn(void) {
    const uint32_t generation = tmk_session.generation;
    tmk_section_works();
    while (output_is_taken()) {
        await_progress(true);
    }
    const bool open = tmk_session.generation == generation && tmk_output_sink() != SINK_NONE;
    sealing.writing += open;
    return open;
}

static void note_progress(void) {
    sealing.stalled = false;
    sealing.progress++;
    if (sealing.waiting) {
        tmk_os_wake(&sealing.progress, INT_MAX);
    }
}

static void end_turn(void) {
    sealing.writing--;
    note_progress();
}

static int append(struct chunk_header *header, enum chunk_kind kind, size_t size) {
    tmk_unlock();
    *header = tmk_chunk_header(kind, header + 1, size);
    size += sizeof *header;
    const int error = tmk_output_write(header, size, tmk_output_reserve(size));
    tmk_lock();
    return error;
}

static int append_status(enum chunk_kind kind) {
    const struct status_chunk *now = tmk_status();
    struct {
        struct chunk_header header;
        struct status_chunk status;
    } chunk = {.status = {LOAD(now->lost),
                          now->writer_ns,
                          now->flags,
                          now->cell_chunks,
                          now->sealed_pieces,
                          now->latest,
                          {now->clocks[0], now->clocks[1]}}};
    sealing.lost_written = chunk.status.lost;
    return append(&chunk.header, kind, sizeof chunk.status);
}

int tmk_sealing_append(struct chunk_header *header, enum chunk_kind kind, size_t size) {
    if (!begin_turn()) {
        return 0;
    }
    const int error = append(header, kind, size);
    end_turn();
    return error;
}

static void await_writers(void) {
    while (sealing.writing) {
        await_progress(true);
    }
}

int tmk_sealing_append_status(enum chunk_kind kind) {
    int error = 0;
    if (begin_turn()) {
        error = append_status(kind);
        end_turn();
    }
    if (kind == CHUNK_END) {
        await_writers(); /* another thread's flush must not outlast the descriptor */
    }
    return error;
}

/* The piece that follows `words`. */
static struct piece piece_after(struct piece piece, const uint64_t *words, size_t count) {
    for (size_t at = 0; at < count; at += header_words(words[at])) {
        if (header_is_timed(words[at])) {
            piece.ticks = words[at + 1];
        }
        if (header_number(words[at]) == RECORD_THREAD) {
            piece.thread = words[at + 2];
        }
    }
    piece.position += count;
    return piece;
}

static void write_pieces(struct workspace *workspace, struct batch_piece *pieces, size_t count) {
    tmk_unlock();
    tmk_batch_write(workspace, pieces, count);
    tmk_lock();
    for (size_t index = 0; index < count; index++) {
        tmk_status()->sealed_pieces += !pieces[index].error;
    }
    note_progress();
}

/* The words up to `end` that no flush has written. */
static struct batch_piece unsealed(const struct buffer *buffer, size_t end) {
    return (struct batch_piece){buffer->rest, buffer->pages->words + buffer->sealed,
                                end - buffer->sealed, ENOMEM};
}

/* The buffer may be refilled while this writes, so its words are copied first. */
static int seal_copy(struct buffer *buffer) {
    struct batch_piece piece = unsealed(buffer, tmk_buffer_published(buffer, buffer->sealed));
    struct workspace *workspace = piece.count ? tmk_workspace_take() : NULL;
    if (!workspace) {
        return piece.count ? ENOMEM : 0;
    }
    piece.words = memcpy(workspace->copy, piece.words, piece.count * sizeof *piece.words);
    write_pieces(workspace, &piece, 1);
    if (!piece.error && buffer->rest.stream == piece.piece.stream &&
        buffer->rest.position == piece.piece.position) {
        buffer->rest = piece_after(piece.piece, piece.words, piece.count);
        buffer->sealed += piece.count;
    }
    tmk_workspace_give_back(workspace);
    return piece.error;
}

static void count_as_lost(const struct buffer *buffer) {
    const uint64_t *words = buffer->pages->words;
    const size_t end = tmk_buffer_published(buffer, buffer->sealed);
    uint64_t lost = 0;
    for (size_t at = buffer->sealed; at < end; at += header_words(words[at])) {
        lost += counts_as_event(words[at]);
    }
    tmk_status_lose(lost);
}

/* What a file has in its live area, other outputs need ahead of the records. */
static void seal_preamble(void) {
    struct buffer *definitions = tmk_definitions_buffer();
    if (definitions && !definitions->live) {
        seal_copy(definitions);
    }
    if (!tmk_status_is_live() && LOAD(tmk_status()->lost) != sealing.lost_written) {
        append_status(CHUNK_STATUS);
    }
}

static void release(struct buffer *buffer, bool failed) {
    /* The live copy of definitions stays, so that one damaged chunk cannot cost all types. */
    if (holds_definitions(buffer) || (failed && buffer->live && sealing.closing)) {
        tmk_buffer_discard(buffer);
        return;
    }
    if (failed) {
        count_as_lost(buffer);
    }
    tmk_buffer_recycle(buffer);
}

/* Takes up to `most` buffers off the queue. */
static int seal_oldest(size_t most) {
    if (!begin_turn()) {
        return 0;
    }
    seal_preamble();
    struct buffer *buffers[BATCH_PIECES];
    struct batch_piece pieces[BATCH_PIECES];
    size_t count = 0;
    while (count < most && (buffers[count] = dequeue_after(NULL))) {
        pieces[count] = unsealed(buffers[count], buffers[count]->count);
        if (pieces[count].count) {
            count++;
        } else {
            release(buffers[count], false);
        }
    }
    struct workspace *workspace = count ? tmk_workspace_take() : NULL;
    if (workspace) {
        write_pieces(workspace, pieces, count);
        tmk_workspace_give_back(workspace);
    }
    int error = 0;
    for (size_t index = 0; index < count; index++) {
        release(buffers[index], pieces[index].error);
        error = error ? error : pieces[index].error;
    }
    end_turn();
    return error;
}

int tmk_sealing_drain(void) {
    const size_t at_once = output_is_sequential() ? 1 : BATCH_PIECES;
    int first_error = 0;
    for (size_t done = 0, all = sealing.queued; done < all && sealing.queued; done += at_once) {
        const int error = seal_oldest(at_once);
        first_error = first_error ? first_error : error;
    }
    return first_error;
}

static bool drop_oldest(void) {
    struct buffer *before = NULL;
    for (struct buffer *next = sealing.first; next && holds_definitions(next); next = next->next) {
        before = next;
    }
    struct buffer *buffer = dequeue_after(before);
    if (buffer) {
        count_as_lost(buffer);
        tmk_buffer_recycle(buffer);
    }
    return buffer;
}

void tmk_sealing_relieve(size_t length, bool may_write) {
    uint64_t deadline = 0;
    uint32_t progress = 0;
    while (sealing.queued > length && tmk_session.running) {
        tmk_section_works();
        if (may_write && !output_is_taken()) {
            seal_oldest(1);
        } else if (!sealing.stalled) {
            const uint64_t now = tmk_os_nanoseconds(CLOCK_MONOTONIC);
            if (!deadline || progress != sealing.progress) {
                deadline = now + PATIENCE_NS;
                progress = sealing.progress;
            }
            sealing.stalled = now > deadline;
            await_progress(false);
        } else if (!drop_oldest()) {
            return;
        }
    }
}

static int flush_buffer(struct buffer *buffer, bool closing) {
    if (!begin_turn()) {
        return 0;
    }
    int error = 0;
    if (buffer->state != BUFFER_IDLE && buffer->generation == tmk_session.generation) {
        error = seal_copy(buffer);
        if (closing && error && !buffer->live) {
            count_as_lost(buffer);
        } else if (closing && !error && !holds_definitions(buffer)) {
            tmk_buffer_void(buffer);
        }
    }
    end_turn();
    return error;
}

int tmk_sealing_flush(bool closing) {
    const uint32_t generation = tmk_session.generation;
    sealing.closing |= closing;
    int first_error = tmk_sealing_drain();
    if (closing) {
        await_writers();
    }
    if (tmk_session.generation == generation && begin_turn()) {
        seal_preamble();
        end_turn();
    }
    for (struct buffer *buffer = tmk_buffers_newest();
         buffer && tmk_session.generation == generation && (closing || tmk_session.running);
         buffer = buffer->older) {
        if (buffer->state != BUFFER_IDLE && (closing || !buffer->live)) {
            const int error = flush_buffer(buffer, closing);
            first_error = first_error ? first_error : error;
        }
    }
    if (closing) {
        await_writers();
        sealing.closing = false;
        sealing.lost_written = 0;
    }
    return first_error;
}

void tmk_sealing_forked(void) {
    sealing = (struct sealing){0};
    tmk_workspaces_forked();
}
