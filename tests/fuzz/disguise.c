#include "disguise.h"

#include "format/checksum.h"
#include "read/tmk/reader.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

/* Returns the size of the payload. */
static size_t mend_chunk(struct chunk_header *header, size_t room) {
    const size_t size = header->size & ~7U;
    struct piece *piece = (struct piece *)(header + 1);
    const bool has_piece = header->kind == CHUNK_RECORDS || header->kind == CHUNK_LIVE_BUFFER;
    if (has_piece && room >= sizeof *piece && piece->check) {
        piece->check = piece_check(piece);
    }
    if (size > room && !(header->kind & CHUNK_LIVE)) {
        return 0;
    }
    *header = tmk_chunk_header(header->kind, header + 1, size);
    return size;
}

void disguise_mend(GByteArray *file) {
    if (!file->len || !tmk_reader_recognises(file->data, file->len)) {
        return;
    }
    for (size_t at = sizeof(struct file_header); at + sizeof(struct chunk_header) <= file->len;) {
        struct chunk_header *header = (void *)(file->data + at);
        at += header->magic == CHUNK_MAGIC
                  ? sizeof *header + mend_chunk(header, file->len - at - sizeof *header)
                  : sizeof(uint64_t);
    }
}

static size_t to_gzip(const GByteArray *file, uint8_t *out, size_t room) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t size = libdeflate_gzip_compress(compressor, file->data, file->len, out, room);
    libdeflate_free_compressor(compressor);
    return size;
}

static size_t to_xz(const GByteArray *file, uint8_t *out, size_t room) {
    size_t size = 0;
    const lzma_ret result =
        lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, file->data, file->len, out, &size, room);
    return result == LZMA_OK ? size : 0;
}

static size_t to_zstd(const GByteArray *file, uint8_t *out, size_t room) {
    return ZSTD_compress(out, room, file->data, file->len, 1);
}

void disguise_compress(GByteArray *file, uint32_t choice) {
    static size_t (*const methods[])(const GByteArray *, uint8_t *, size_t) = {to_gzip, to_xz,
                                                                               to_zstd};
    g_autoptr(GRand) random = g_rand_new_with_seed(choice);
    const size_t room = 2 * (size_t)file->len + 1024;
    g_autofree uint8_t *packed = g_malloc(room);
    size_t size = methods[g_rand_int(random) % G_N_ELEMENTS(methods)](file, packed, room);
    g_assert_true(size && size <= room);
    const size_t at = g_rand_int(random) % size;
    if (g_rand_boolean(random)) {
        size = at;
    } else if (g_rand_boolean(random)) {
        packed[at] = (uint8_t)g_rand_int(random);
    }
    g_byte_array_append(g_byte_array_set_size(file, 0), packed, (guint)size);
}
