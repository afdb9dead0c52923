#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int temporary_file_open(void) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tickmark-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor >= 0) {
        unlink(path);
    }
    return descriptor;
}

static bool move_to_file(struct spool *spool) {
    /* A write past this limit would raise a fatal signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || spool->size > limit.rlim_cur) {
        return false;
    }
    if (!spool->has_file) {
        spool->descriptor = temporary_file_open();
        spool->has_file = spool->descriptor >= 0;
    }
    const size_t size = spool->size - spool->size_in_file;
    if (!spool->has_file ||
        pwrite(spool->descriptor, spool->rest, size, (off_t)spool->size_in_file) != (ssize_t)size) {
        return false;
    }
    spool->size_in_file = spool->size;
    return true;
}

void spool_append(struct spool *spool, const void *bytes, size_t size) {
    if (spool->size - spool->size_in_file + size > SPOOL_MEMORY_LIMIT && !spool->unwritable) {
        spool->unwritable = !move_to_file(spool);
    }
    const size_t held = spool->size - spool->size_in_file;
    if (held + size > spool->capacity) {
        spool->capacity = MAX(2 * spool->capacity, held + size);
        spool->rest = g_realloc(spool->rest, spool->capacity);
    }
    memcpy(spool->rest + held, bytes, size);
    spool->size += size;
}

void spool_truncate(struct spool *spool, uint64_t size) {
    spool->size = size;
    spool->size_in_file = MIN(spool->size_in_file, size);
}

void spool_clear(struct spool *spool) {
    if (spool->has_file) {
        close(spool->descriptor);
    }
    g_free(spool->rest);
    *spool = (struct spool){0};
}

void spool_read(const struct spool *spool, uint64_t offset, void *out, size_t size) {
    const size_t filed = offset < spool->size_in_file ? MIN(size, spool->size_in_file - offset) : 0;
    const ssize_t count = filed ? pread(spool->descriptor, out, filed, (off_t)offset) : 0;
    if (count != (ssize_t)filed) {
        g_error("cannot read a temporary file in %s: %s", g_get_tmp_dir(),
                g_strerror(count < 0 ? errno : EIO));
    }
    if (size > filed) {
        memcpy((uint8_t *)out + filed, spool->rest + (offset + filed - spool->size_in_file),
               size - filed);
    }
}
