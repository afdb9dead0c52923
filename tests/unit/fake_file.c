#include "fake_file.h"

#include "format/checksum.h"
#include "format/pack.h"

#include <unistd.h>

enum { PID = 100 };

struct fake_file fake_file_new(uint64_t process_flags) {
    struct fake_file file = {g_byte_array_new(), g_array_new(false, true, sizeof(uint64_t))};
    const struct file_header header = {FILE_MAGIC, FORMAT_VERSION, 0};
    g_byte_array_append(file.bytes, (const uint8_t *)&header, sizeof header);
    fake_chunk(&file, CHUNK_PROCESS, WORDS(PID, 1, 0, 0, process_flags, 0, 0, 'p'));
    return file;
}

void fake_file_free(struct fake_file *file) {
    g_byte_array_unref(file->bytes);
    g_array_unref(file->words);
}

size_t fake_chunk(struct fake_file *file, enum chunk_kind kind, const uint64_t *words,
                  size_t count) {
    const struct chunk_header header = tmk_chunk_header(kind, words, count * sizeof *words);
    g_byte_array_append(file->bytes, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(file->bytes, (const uint8_t *)words, header.size);
    return file->bytes->len - header.size;
}

void fake_status(struct fake_file *file, enum chunk_kind kind, struct status_chunk status,
                 uint64_t ticks) {
    status.latest = 1;
    status.clocks[1] = (struct clock_pair){ticks, ticks};
    fake_chunk(file, kind, (const uint64_t *)&status, sizeof status / sizeof(uint64_t));
}

void fake_record(struct fake_file *file, uint32_t number, enum variant variant,
                 const uint64_t *words, size_t count, const char *text) {
    const uint64_t length = text ? strlen(text) : 0;
    const uint32_t fields = (uint32_t)count - (variant != VARIANT_UNTIMED) + (text != NULL);
    const uint64_t header = header_with_tail(record_header(number, variant, fields), length);
    g_array_append_val(file->words, header);
    g_array_append_vals(file->words, words, (guint)count);
    if (text) {
        const guint tail = g_array_append_val(file->words, length)->len;
        g_array_set_size(file->words, tail + (guint)words_for(length));
        memcpy(&g_array_index(file->words, uint64_t, tail), text, length);
    }
}

size_t fake_piece(struct fake_file *file, enum chunk_kind kind, struct piece piece) {
    static struct packer packer;
    const size_t count = file->words->len;
    g_array_set_size(file->words, (guint)count + PACK_OVERRUN_WORDS);
    const uint64_t *words = &g_array_index(file->words, uint64_t, 0);
    g_autofree struct records_chunk *chunk = g_malloc0(2 * PACKED_BYTE_LIMIT);
    piece.check = piece_check(&piece);
    *chunk = (struct records_chunk){piece, {piece.ticks, piece.ticks}};
    size_t size = 0;
    if (kind == CHUNK_RECORDS) {
        size = sizeof *chunk +
               tmk_pack(&packer, tmk_pack_slice_portably, words, count, (uint8_t *)(chunk + 1));
    } else {
        memcpy((char *)chunk + sizeof piece, words, (count + 1) * sizeof *words);
        size = sizeof piece + (count + 1) * sizeof *words;
    }
    g_array_set_size(file->words, 0);
    return fake_chunk(file, kind, (const uint64_t *)chunk, size / sizeof *words);
}

struct trace *fake_open(const struct fake_file *file, size_t size, bool only_count_events,
                        int *descriptor) {
    g_autofree char *path = NULL;
    const int made = g_file_open_tmp(NULL, &path, NULL);
    if (made < 0 || write(made, file->bytes->data, size) != (ssize_t)size) {
        g_error("cannot write a temporary file");
    }
    struct trace *trace =
        trace_open(path, &(struct read_options){.only_count_events = only_count_events}, NULL);
    unlink(path);
    if (descriptor) {
        *descriptor = made;
    } else {
        close(made);
    }
    return trace;
}
