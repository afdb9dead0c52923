#include "read/symbols/append.h"

#include "base/error.h"
#include "read/symbols/stored.h"
#include "read/tmk/live/writer.h"
#include "read/tmk/reader.h"
#include "read/tmk/state.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* This also sees a process in another pid namespace. A lease that is broken sends a signal, and
   SIGURG is one that does nothing. */
static bool is_open_for_writing(int descriptor) {
    fcntl(descriptor, F_SETSIG, SIGURG);
    const bool refused = fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return refused;
}

static bool write_all(int descriptor, const GByteArray *bytes, uint64_t offset) {
    for (size_t done = 0; done < bytes->len;) {
        const ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(descriptor, bytes->data + done, bytes->len - done, (off_t)(offset + done)));
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

/* A chunk that a kill cut short keeps its room. Returns 0 or an errno value. */
static int append(const struct chunk_file *file, const GByteArray *chunks) {
    const uint64_t size = file->input->size;
    const uint64_t offset = words_for(MAX(size, file->next_offset)) * sizeof(uint64_t);
    /* The same file, whatever has taken its name since. */
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file->input->descriptor);
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    struct sigaction before;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    int failure = write_all(descriptor, chunks, offset) ? 0 : errno;
    if (failure && ftruncate(descriptor, (off_t)size) != 0) {
        failure = errno;
    }
    sigaction(SIGXFSZ, &before, NULL);
    close(descriptor);
    return failure;
}

/* The size comes last, since the file could grow until then. A closed trace may still be open in
   a forked child, which never writes to it. */
static bool is_finished(const struct reader *reader) {
    const struct input *input = reader->file.input;
    return !process_is_running(&reader->index.process, &(uint64_t){0}) &&
           (reader->index.closed || !is_open_for_writing(input->descriptor)) &&
           lseek(input->descriptor, 0, SEEK_END) == (off_t)input->size;
}

bool symbols_append(const char *path, GHashTable *cache, GError **error) {
    const struct read_options options = {0};
    struct input *input = input_open(path, NULL);
    struct trace *trace = input && tmk_reader_recognises(input->head, input->head_size) &&
                                  input_make_seekable(input, NULL)
                              ? tmk_reader_open(input, &options, NULL)
                              : NULL;
    if (!trace) {
        g_clear_pointer(&input, input_free);
        return true;
    }
    const struct reader *reader = trace->source.state;
    int failure = 0;
    if (is_finished(reader)) {
        symbols_resolve(trace, cache);
        g_autoptr(GByteArray) chunks = stored_symbols_write(&trace->profile);
        failure = chunks->len ? append(&reader->file, chunks) : 0;
    }
    trace_free(trace);
    return !failure || fail(error, "cannot store symbols in %s: %s", path, g_strerror(failure));
}
