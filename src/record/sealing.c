#include "record/sealing.h"

#include "format/checksum.h"
#include "format/pack.h"
#include "record/clock.h"
#include "record/definitions.h"
#include "record/output.h"
#include "record/section.h"

#include <errno.h>
#include <string.h>

#define PATIENCE_NS UINT64_C(1000000000)

struct workspace {
    struct workspace *next;
    slice_packer *pack_slice;
    struct packer packer;
    uint64_t copy[PIECE_WORD_LIMIT + PACK_OVERRUN_WORDS];
    struct chunk_header header;
    struct records_chunk records;
    uint8_t packed[PACKED_BYTE_LIMIT];
};

static struct sealing {
    struct buffer *first;
    struct buffer *last;
    size_t queued;
    struct workspace *workspaces;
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
    const int error = tmk_output_append(header, kind, size);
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
    const int error = header ? append(header, kind, size) : append_status(kind);
    end_turn();
    return error;
}

int tmk_sealing_append_status(enum chunk_kind kind) { return tmk_sealing_append(NULL, kind, 0); }

static struct workspace *take_workspace(void) {
    struct workspace *workspace = sealing.workspaces;
    if (workspace) {
        sealing.workspaces = workspace->next;
    } else if ((workspace = tmk_os_reserve(sizeof *workspace))) {
        workspace->pack_slice = tmk_best_slice_packer();
    }
    return workspace;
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

/* Writes the words that no flush has. Unless the caller has the buffer to itself, it may be
   refilled meanwhile, so they are copied first. */
static int seal(struct buffer *buffer, bool exclusive) {
    const size_t from = buffer->sealed;
    const size_t count = (exclusive ? buffer->count : tmk_buffer_published(buffer, from)) - from;
    struct workspace *workspace = count ? take_workspace() : NULL;
    if (!workspace) {
        return count ? ENOMEM : 0;
    }
    const uint64_t *words = buffer->pages->words + from;
    if (!exclusive) {
        words = memcpy(workspace->copy, words, count * sizeof *words);
    }
    struct piece piece = buffer->rest;
    piece.check = piece_check(&piece);

    tmk_unlock();
    workspace->records = (struct records_chunk){piece, tmk_clock_pair()};
    const size_t size =
        tmk_pack(&workspace->packer, workspace->pack_slice, words, count, workspace->packed);
    const int error =
        tmk_output_append(&workspace->header, CHUNK_RECORDS, sizeof workspace->records + size);
    tmk_lock();

    tmk_status()->sealed_pieces += !error;
    if (!error && !exclusive && buffer->rest.stream == piece.stream &&
        buffer->rest.position == piece.position) {
        buffer->rest = piece_after(piece, words, count);
        buffer->sealed += count;
    }
    workspace->next = sealing.workspaces;
    sealing.workspaces = workspace;
    note_progress();
    return error;
}

static void count_as_lost(const struct buffer *buffer) {
    const uint64_t *words = buffer->pages->words;
    const size_t end = tmk_buffer_published(buffer, buffer->sealed);
    uint64_t lost = 0;
    for (size_t at = buffer->sealed; at < end; at += header_words(words[at])) {
        lost += header_number(words[at]) >= RECORD_FIRST_DECLARED;
    }
    tmk_status_lose(lost);
}

/* What a file has in its live area, other outputs need ahead of the records. */
static void seal_preamble(void) {
    struct buffer *definitions = tmk_definitions_buffer();
    if (definitions && !definitions->live) {
        seal(definitions, false);
    }
    if (!tmk_status_is_live() && LOAD(tmk_status()->lost) != sealing.lost_written) {
        append_status(CHUNK_STATUS);
    }
}

static int seal_oldest(void) {
    if (!begin_turn()) {
        return 0;
    }
    struct buffer *buffer = dequeue_after(NULL);
    int error = 0;
    if (buffer) {
        seal_preamble();
        error = seal(buffer, true);
        /* The live copy of definitions stays, so that one damaged chunk cannot cost all types. */
        if (holds_definitions(buffer) || (error && buffer->live && sealing.closing)) {
            tmk_buffer_discard(buffer);
        } else {
            if (error) {
                count_as_lost(buffer);
            }
            tmk_buffer_recycle(buffer);
        }
    }
    end_turn();
    return error;
}

static int drain(void) {
    int first_error = 0;
    for (size_t left = sealing.queued; left && sealing.queued; left--) {
        const int error = seal_oldest();
        first_error = first_error ? first_error : error;
    }
    return first_error;
}

void tmk_sealing_drain(void) { drain(); }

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
            seal_oldest();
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
        error = seal(buffer, false);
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
    int first_error = drain();
    while (closing && sealing.writing) {
        await_progress(true);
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
    while (closing && sealing.writing) {
        await_progress(true);
    }
    if (closing) {
        sealing.closing = false;
        sealing.lost_written = 0;
    }
    return first_error;
}

void tmk_sealing_forked(void) { sealing = (struct sealing){0}; }
