#include "read/tmk/live/buffer.h"

#include "format/checksum.h"
#include "read/tmk/fields.h"
#include "read/tmk/pieces.h"

static bool read_header(const struct live_buffer *buffer, struct input *input,
                        struct piece *header) {
    return buffer->chunk.size >= sizeof *header &&
           input_read(input, buffer->chunk.offset, header, sizeof *header) == sizeof *header &&
           header->check == piece_check(header);
}

static size_t read_words(struct input *input, uint64_t offset, uint64_t *words, size_t count) {
    return input_read(input, offset, words, count * sizeof *words) / sizeof *words;
}

/* The program stores a record's header last, but the kernel may copy bytes in any order, and so
   pair a new header with old fields. Only what a second copy bears out is taken. */
static size_t confirm(struct input *input, uint64_t offset, const uint64_t *words, size_t count) {
    g_autofree uint64_t *again = g_new(uint64_t, count);
    const size_t read = read_words(input, offset, again, count);
    size_t same = 0;
    while (same < read && words[same] == again[same]) {
        same++;
    }
    return same == count ? count : piece_walk(words, same, same);
}

static void step_over(struct piece *rest, const uint64_t *words, size_t count) {
    for (const uint64_t *next = words; next < words + count; next += header_words(*next)) {
        rest->ticks = header_is_timed(*next) ? next[1] : rest->ticks;
        if (*next == record_header(RECORD_THREAD, VARIANT_TIMED, 1)) {
            rest->thread = record_fields(next)[0];
        }
    }
    rest->position += count;
}

void live_buffer_copy(struct live_buffer *buffer, struct chunk_file *file, bool last,
                      GArray *pieces) {
    struct piece header;
    if (!read_header(buffer, file->input, &header)) {
        return;
    }
    if (memcmp(&header, &buffer->header, sizeof header) != 0) {
        buffer->header = buffer->rest = header;
    }
    const size_t capacity = (buffer->chunk.size - sizeof header) / sizeof(uint64_t);
    const size_t taken = buffer->rest.position - header.position;
    const size_t room = MIN(capacity, (size_t)PIECE_WORD_LIMIT) - taken;
    const uint64_t offset = buffer->chunk.offset + sizeof header + taken * sizeof(uint64_t);
    uint64_t first = 0;
    if (!room || !read_words(file->input, offset, &first, 1) || !first) {
        return;
    }
    g_autofree uint64_t *words = g_new(uint64_t, room);
    const size_t read = read_words(file->input, offset, words, room);
    const size_t count = confirm(file->input, offset, words, piece_walk(words, read, read));
    if (last && count < read && words[count]) {
        chunk_file_note_damage(file, &buffer->chunk);
    }
    if (count && read_header(buffer, file->input, &header) &&
        memcmp(&header, &buffer->header, sizeof header) == 0) {
        const struct piece_entry entry = {buffer->chunk, buffer->rest, buffer->rest.ticks,
                                          g_bytes_new(words, count * sizeof *words)};
        g_array_append_val(pieces, entry);
        step_over(&buffer->rest, words, count);
    }
}
