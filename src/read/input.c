#include "read/input.h"

#include "base/error.h"
#include "base/spool.h"
#include "read/decompress.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPOOL_STEP = 256 * 1024 };

/* Beyond the allowance, data may expand by at most the ratio: a tiny file must not fill a disk. */
enum { EXPANSION_ALLOWANCE = 256 << 20, EXPANSION_RATIO_LIMIT = 1000 };

struct expansion {
    struct decompressor *decompressor;
    struct decompress_buffers buffers;
    uint64_t bytes_in;
    uint64_t bytes_out;
    bool whole; /* the last bytes used ended a stream */
    bool ended;
    uint8_t compressed[INPUT_HEAD_SIZE];
};

/* Stops short only at the end of the input. */
static bool read_plain(struct input *input, uint8_t *out, size_t size, size_t *done,
                       GError **error) {
    for (*done = 0; *done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(input->descriptor, out + *done, size - *done));
        if (count < 0) {
            return fail(error, "cannot read %s: %s", input->name, g_strerror(errno));
        }
        if (count == 0) {
            break;
        }
        *done += (size_t)count;
    }
    return true;
}

static bool expand_step(struct input *input, GError **error) {
    struct expansion *expansion = input->expansion;
    struct decompress_buffers *buffers = &expansion->buffers;
    const char *method = decompressor_name(expansion->decompressor);
    const struct decompress_buffers before = *buffers;
    enum decompress_status status = decompressor_step(expansion->decompressor, buffers);
    expansion->bytes_in += before.in_size - buffers->in_size;
    expansion->bytes_out += before.out_size - buffers->out_size;
    if (status == DECOMPRESS_TOO_LARGE) {
        return fail(error,
                    "%s needs more than %d MiB of memory to decompress; pipe it through %s -d",
                    input->name, DECOMPRESS_MEMORY_LIMIT >> 20, method);
    }
    if (expansion->bytes_out > EXPANSION_ALLOWANCE &&
        expansion->bytes_out / EXPANSION_RATIO_LIMIT > expansion->bytes_in) {
        return fail(error, "%s expands more than %d times; if that is right, pipe it through %s -d",
                    input->name, EXPANSION_RATIO_LIMIT, method);
    }
    bool moved = buffers->in_size != before.in_size || buffers->out_size != before.out_size;
    expansion->whole = status == DECOMPRESS_WHOLE || (expansion->whole && !moved);
    bool damaged = status == DECOMPRESS_DAMAGED;
    expansion->ended =
        damaged || (buffers->last && !buffers->in_size && (expansion->whole || !moved));
    if (damaged) {
        input->flaw = g_strdup_printf(
            "The %s data is damaged: what it gave may be wrong, and the rest is missing.", method);
    } else if (expansion->ended && !expansion->whole) {
        input->flaw = g_strdup_printf("The %s data is cut short.", method);
    }
    return true;
}

/* The same, through the decompressor if there is one. */
static bool read_next(struct input *input, uint8_t *out, size_t size, size_t *done,
                      GError **error) {
    struct expansion *expansion = input->expansion;
    if (!expansion) {
        return read_plain(input, out, size, done, error);
    }
    struct decompress_buffers *buffers = &expansion->buffers;
    buffers->out = out;
    buffers->out_size = size;
    while (buffers->out_size && !expansion->ended) {
        if (!buffers->in_size && !buffers->last) {
            buffers->in = expansion->compressed;
            if (!read_plain(input, expansion->compressed, sizeof expansion->compressed,
                            &buffers->in_size, error)) {
                return false;
            }
            buffers->last = buffers->in_size < sizeof expansion->compressed;
        }
        if (!expand_step(input, error)) {
            return false;
        }
    }
    *done = size - buffers->out_size;
    return true;
}

static bool read_head(struct input *input, GError **error) {
    if (!read_plain(input, input->head, sizeof input->head, &input->head_size, error)) {
        return false;
    }
    struct decompressor *decompressor = decompressor_new(input->head, input->head_size);
    if (!decompressor) {
        return true;
    }
    input->expansion = g_new0(struct expansion, 1);
    input->expansion->decompressor = decompressor;
    input->expansion->buffers.in =
        memcpy(input->expansion->compressed, input->head, input->head_size);
    input->expansion->buffers.in_size = input->head_size;
    return read_next(input, input->head, sizeof input->head, &input->head_size, error);
}

static void end_expansion(struct input *input) {
    if (input->expansion) {
        decompressor_free(input->expansion->decompressor);
        g_clear_pointer(&input->expansion, g_free);
    }
}

struct input *input_open(const char *path, GError **error) {
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(error, "cannot open %s: %s", name, g_strerror(errno));
        return NULL;
    }
    struct input *input = g_new(struct input, 1);
    *input = (struct input){.name = g_strdup(name), .descriptor = descriptor};
    if (!read_head(input, error)) {
        input_free(input);
        return NULL;
    }
    return input;
}

void input_free(struct input *input) {
    close(input->descriptor);
    end_expansion(input);
    g_free(input->flaw);
    g_free(input->name);
    g_free(input);
}

static bool fail_to_spool(const struct input *input, GError **error) {
    const char *cause = g_strerror(errno);
    return fail(error, "cannot copy %s to a temporary file in %s: %s", input->name, g_get_tmp_dir(),
                cause);
}

static bool append(struct input *input, int copy, const uint8_t *bytes, size_t size,
                   GError **error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(copy, bytes + done, size - done));
        if (count < 0) {
            return fail_to_spool(input, error);
        }
        done += (size_t)count;
    }
    input->size += size;
    return true;
}

static bool spool(struct input *input, GError **error) {
    int copy = temporary_file_open();
    if (copy < 0) {
        return fail_to_spool(input, error);
    }
    uint8_t *buffer = g_malloc(SPOOL_STEP);
    bool fine = append(input, copy, input->head, input->head_size, error);
    for (size_t size = SPOOL_STEP; fine && size == SPOOL_STEP;) {
        fine = read_next(input, buffer, SPOOL_STEP, &size, error) &&
               append(input, copy, buffer, size, error);
    }
    g_free(buffer);
    end_expansion(input);
    close(input->descriptor);
    input->descriptor = copy;
    return fine;
}

bool input_make_seekable(struct input *input, GError **error) {
    struct stat status;
    if (input->expansion || fstat(input->descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        lseek(input->descriptor, 0, SEEK_CUR) != (off_t)input->head_size) {
        return spool(input, error);
    }
    input->size = (uint64_t)status.st_size;
    return true;
}

size_t input_read(struct input *input, uint64_t offset, void *out, size_t size) {
    size = offset < input->size ? MIN(size, input->size - offset) : 0;
    size_t done = 0;
    while (done < size) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(input->descriptor, (char *)out + done, size - done, (off_t)(offset + done)));
        if (count <= 0) {
            input->failure = count < 0 ? errno : input->failure;
            break;
        }
        done += (size_t)count;
    }
    return done;
}
