#include "harness.h"

#include "disguise.h"
#include "format/checksum.h"
#include "read/open.h"
#include "uses.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* One input in this many keeps its wrong checksums, and one is compressed. */
enum { RARELY = 32 };

struct file {
    int descriptor;
    char path[32];
};

static struct file file_of(const uint8_t *bytes, size_t size) {
    struct file file = {.descriptor = memfd_create("trace", 0)};
    if (file.descriptor < 0 || write(file.descriptor, bytes, size) != (ssize_t)size) {
        g_error("cannot set up the harness");
    }
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

/* Returns whether it is a trace. Aborts if the reader breaks the model's rules. */
static bool read_through(const char *path, bool only_count_events) {
    g_autoptr(GError) error = NULL;
    struct trace *trace =
        trace_open(path, &(struct read_options){.only_count_events = only_count_events}, &error);
    g_assert_true(!trace != !error);
    if (!trace) {
        return false;
    }
    const struct record *batch = NULL;
    uint64_t time_ns = 0;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        for (const struct record *record = batch; record < batch + count; record++) {
            g_assert_cmpuint(record->time_ns, >=, time_ns);
            g_assert_cmpuint(record->thread, <, trace->threads->len);
            time_ns = record->time_ns;
        }
    }
    trace_free(trace);
    return true;
}

/* `stderr` is diverted while a subcommand runs. */
static void print_failure(const char *text) { dprintf(STDERR_FILENO, "%s", text); }

static bool run(const uint8_t *bytes, size_t size, bool every_use) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_set_printerr_handler(print_failure);
    const uint64_t hash = size ? tmk_checksum(bytes, size) : 0;
    const uint8_t disguise = hash % RARELY;
    const size_t chosen = (hash >> 32) % use_count;

    g_autoptr(GByteArray) input = g_byte_array_append(g_byte_array_new(), bytes, (guint)size);
    if (disguise != 0) {
        disguise_mend(input);
    }
    if (disguise == 1 && !every_use) {
        disguise_compress(input, (uint32_t)hash);
    }
    const struct file whole = file_of(input->data, input->len);
    const struct file copy = file_of(input->data, input->len);
    const struct file cut = file_of(input->data, input->len - input->len / 4);
    const bool read = read_through(whole.path, hash >> 31 & 1);
    for (size_t index = 0; read && index < use_count; index++) {
        if (every_use || index == chosen) {
            use_run(index, &(struct use_files){whole.path, copy.path, cut.path});
        }
    }
    close(cut.descriptor);
    close(copy.descriptor);
    close(whole.descriptor);
    return read;
}

bool harness_run(const uint8_t *bytes, size_t size) { return run(bytes, size, false); }

bool harness_run_all(const uint8_t *bytes, size_t size) { return run(bytes, size, true); }
