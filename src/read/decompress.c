#include "read/decompress.h"

#define ZLIB_CONST
#include <glib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum method { GZIP, XZ, ZSTD };

struct decompressor {
    enum method method;
    z_stream gzip;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
};

static bool starts_with(const uint8_t *head, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

/* pzstd starts its files with a frame that decoders skip. */
static bool is_zstd(const uint8_t *head, size_t size) {
    return starts_with(head, size, "\x28\xb5\x2f\xfd") ||
           (size && (head[0] & 0xf0) == 0x50 && starts_with(head + 1, size - 1, "\x2a\x4d\x18"));
}

struct decompressor *decompressor_new(const uint8_t *head, size_t size) {
    enum { GZIP_WRAPPER = 16 };
    struct decompressor *self = g_new0(struct decompressor, 1);
    bool started = false;
    if (starts_with(head, size, "\x1f\x8b\x08")) {
        self->method = GZIP;
        started = inflateInit2(&self->gzip, GZIP_WRAPPER + MAX_WBITS) == Z_OK;
    } else if (starts_with(head, size, "\3757zXZ")) {
        self->method = XZ;
        started =
            lzma_stream_decoder(&self->xz, DECOMPRESS_MEMORY_LIMIT, LZMA_CONCATENATED) == LZMA_OK;
    } else if (is_zstd(head, size)) {
        self->method = ZSTD;
        self->zstd = ZSTD_createDCtx();
        started = self->zstd &&
                  !ZSTD_isError(ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax,
                                                       g_bit_nth_msf(DECOMPRESS_MEMORY_LIMIT, -1)));
    } else {
        g_free(self);
        return NULL;
    }
    if (!started) {
        g_error("no memory to decompress with");
    }
    return self;
}

void decompressor_free(struct decompressor *decompressor) {
    if (decompressor) {
        inflateEnd(&decompressor->gzip);
        lzma_end(&decompressor->xz);
        ZSTD_freeDCtx(decompressor->zstd);
        g_free(decompressor);
    }
}

const char *decompressor_name(const struct decompressor *decompressor) {
    static const char *const names[] = {[GZIP] = "gzip", [XZ] = "xz", [ZSTD] = "zstd"};
    return names[decompressor->method];
}

static void advance(struct decompress_buffers *buffers, size_t in_left, size_t out_left) {
    buffers->in += buffers->in_size - in_left;
    buffers->out += buffers->out_size - out_left;
    buffers->in_size = in_left;
    buffers->out_size = out_left;
}

static enum decompress_status step_gzip(z_stream *stream, struct decompress_buffers *buffers) {
    stream->next_in = buffers->in;
    stream->avail_in = (uInt)buffers->in_size;
    stream->next_out = buffers->out;
    stream->avail_out = (uInt)buffers->out_size;
    int result = inflate(stream, Z_NO_FLUSH);
    advance(buffers, stream->avail_in, stream->avail_out);
    if (result == Z_STREAM_END) {
        inflateReset(stream);
        return DECOMPRESS_WHOLE;
    }
    return result == Z_OK || result == Z_BUF_ERROR ? DECOMPRESS_MIDWAY : DECOMPRESS_DAMAGED;
}

static enum decompress_status step_xz(lzma_stream *stream, struct decompress_buffers *buffers) {
    stream->next_in = buffers->in;
    stream->avail_in = buffers->in_size;
    stream->next_out = buffers->out;
    stream->avail_out = buffers->out_size;
    lzma_ret result = lzma_code(stream, buffers->last ? LZMA_FINISH : LZMA_RUN);
    advance(buffers, stream->avail_in, stream->avail_out);
    switch (result) {
    case LZMA_STREAM_END:
        return DECOMPRESS_WHOLE;
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return DECOMPRESS_MIDWAY;
    case LZMA_MEMLIMIT_ERROR:
        return DECOMPRESS_TOO_LARGE;
    default:
        return DECOMPRESS_DAMAGED;
    }
}

static enum decompress_status step_zstd(ZSTD_DCtx *context, struct decompress_buffers *buffers) {
    ZSTD_inBuffer in = {buffers->in, buffers->in_size, 0};
    ZSTD_outBuffer out = {buffers->out, buffers->out_size, 0};
    size_t result = ZSTD_decompressStream(context, &out, &in);
    advance(buffers, in.size - in.pos, out.size - out.pos);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
        return DECOMPRESS_TOO_LARGE;
    }
    if (ZSTD_isError(result)) {
        return DECOMPRESS_DAMAGED;
    }
    return result ? DECOMPRESS_MIDWAY : DECOMPRESS_WHOLE;
}

enum decompress_status decompressor_step(struct decompressor *decompressor,
                                         struct decompress_buffers *buffers) {
    switch (decompressor->method) {
    case GZIP:
        return step_gzip(&decompressor->gzip, buffers);
    case XZ:
        return step_xz(&decompressor->xz, buffers);
    default:
        return step_zstd(decompressor->zstd, buffers);
    }
}
