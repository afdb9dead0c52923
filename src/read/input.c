#include "read/input.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPOOL_STEP = 256 * 1024 };

/* Stops short only at the end of the input. */
static bool read_next(struct input *input, uint8_t *out, size_t size, size_t *done,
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
    if (!read_next(input, input->head, sizeof input->head, &input->head_size, error)) {
        input_free(input);
        return NULL;
    }
    return input;
}

void input_free(struct input *input) {
    close(input->descriptor);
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
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tickmark-XXXXXX", NULL);
    int copy = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (copy < 0) {
        return fail_to_spool(input, error);
    }
    unlink(path);
    uint8_t *buffer = g_malloc(SPOOL_STEP);
    bool fine = append(input, copy, input->head, input->head_size, error);
    for (size_t size = SPOOL_STEP; fine && size == SPOOL_STEP;) {
        fine = read_next(input, buffer, SPOOL_STEP, &size, error) &&
               append(input, copy, buffer, size, error);
    }
    g_free(buffer);
    close(input->descriptor);
    input->descriptor = copy;
    return fine;
}

bool input_make_seekable(struct input *input, GError **error) {
    struct stat status;
    if (fstat(input->descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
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
