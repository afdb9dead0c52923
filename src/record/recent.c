#include "record/recent.h"

#include "format/checksum.h"
#include "record/buffers.h"
#include "record/os.h"

static bool is_older(const struct recent_record *one, const struct recent_record *other) {
    if (one->ticks != other->ticks) {
        return one->ticks < other->ticks;
    }
    return one->lane != other->lane ? one->lane > other->lane : one->position < other->position;
}

/* The records form a heap with the oldest on top. This puts `record` in the top's place. */
static void sink(struct recent_record *heap, size_t count, struct recent_record record) {
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * place + 1) {
        child += child + 1 < count && is_older(&heap[child + 1], &heap[child]);
        if (!is_older(&heap[child], &record)) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = record;
}

static void offer(struct recent *recent, size_t limit, struct recent_record record) {
    struct recent_record *heap = recent->records;
    if (recent->count < limit) {
        size_t place = recent->count++;
        for (; place && is_older(&record, &heap[(place - 1) / 2]); place = (place - 1) / 2) {
            heap[place] = heap[(place - 1) / 2];
        }
        heap[place] = record;
    } else if (is_older(&heap[0], &record)) {
        sink(heap, recent->count, record);
    }
}

static void sort(struct recent *recent) {
    struct recent_record *heap = recent->records;
    for (size_t left = recent->count; left > 1; left--) {
        const struct recent_record oldest = heap[0];
        sink(heap, left - 1, heap[left - 1]);
        heap[left - 1] = oldest;
    }
    for (size_t low = 0, high = recent->count; low + 1 < high; low++, high--) {
        const struct recent_record newer = heap[low];
        heap[low] = heap[high - 1];
        heap[high - 1] = newer;
    }
}

/* Returns how many words it copied: none if the buffer was not in use, or was reused meanwhile. */
static size_t copy_buffer(const struct buffer *buffer, struct piece *piece, uint64_t *copy) {
    const struct buffer_pages *pages = buffer->pages;
    const uint64_t check = LOAD(pages->piece.check);
    const struct piece *shown = &pages->piece;
    *piece = (struct piece){LOAD(shown->stream), LOAD(shown->lane),   LOAD(shown->position),
                            LOAD(shown->ticks),  LOAD(shown->thread), check};
    if (check != piece_check(piece) || piece->stream == DEFINITIONS_STREAM) {
        return 0;
    }
    const size_t count = tmk_buffer_published(buffer, 0);
    for (size_t index = 0; index < count; index++) {
        copy[index] = LOAD(pages->words[index]);
    }
    return LOAD(pages->piece.check) == check ? count : 0;
}

static void offer_all(struct recent *recent, size_t limit, struct piece piece,
                      const uint64_t *words, size_t count) {
    struct recent_record record = {NULL, piece.ticks, piece.thread, 0, piece.lane};
    for (size_t at = 0; at < count && header_words(words[at]); at += header_words(words[at])) {
        record.words = words + at;
        record.position = piece.position + at;
        if (header_is_timed(words[at])) {
            record.ticks = words[at + 1];
        }
        if (header_number(words[at]) == RECORD_THREAD) {
            record.thread = words[at + 2];
        } else if (header_number(words[at]) >= RECORD_FIRST_DECLARED) {
            offer(recent, limit, record);
        }
    }
}

struct recent tmk_recent_gather(size_t count) {
    const struct buffer *newest = tmk_buffers_newest();
    size_t words = 0;
    for (const struct buffer *buffer = newest; buffer; buffer = buffer->older) {
        words += PIECE_WORD_LIMIT;
    }
    count = count < words ? count : words;
    struct recent recent = {.memory_bytes =
                                words * sizeof(uint64_t) + count * sizeof *recent.records};
    recent.memory = count ? tmk_os_reserve(recent.memory_bytes) : NULL;
    if (!recent.memory) {
        return recent;
    }
    uint64_t *copy = recent.memory;
    recent.records = (struct recent_record *)(copy + words);
    for (const struct buffer *buffer = newest; buffer; buffer = buffer->older) {
        struct piece piece;
        const size_t copied = copy_buffer(buffer, &piece, copy);
        offer_all(&recent, count, piece, copy, copied);
        copy += copied;
    }
    sort(&recent);
    return recent;
}

void tmk_recent_free(const struct recent *recent) {
    if (recent->memory) {
        tmk_os_release(recent->memory, recent->memory_bytes);
    }
}
