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

/* A use costs far more than reading does, so only one input in this many has one. */
enum { USE_ODDS = 3 };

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

/* What must not depend on whether events are read or only counted. */
struct outline {
    bool is_trace;
    bool warns;
    unsigned digest_of_warnings; /* of a .tmk file only */
    uint64_t duration_ns;
    uint64_t record_count;
    uint64_t sum_of_times;
};

/* Aborts if the reader breaks the model's rules. */
static struct outline read_through(const char *path, bool only_count_events) {
    g_autoptr(GError) error = NULL;
    struct trace *trace =
        trace_open(path, &(struct read_options){.only_count_events = only_count_events}, &error);
    g_assert_true(!trace != !error);
    struct outline outline = {.is_trace = trace != NULL};
    if (!trace) {
        return outline;
    }
    const struct record *batch = NULL;
    uint64_t time_ns = 0;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        for (const struct record *record = batch; record < batch + count; record++) {
            g_assert_cmpuint(record->time_ns, >=, time_ns);
            g_assert_cmpuint(record->thread, <, trace->threads->len);
            time_ns = record->time_ns;
            if (record->role == ROLE_SNAPSHOT || record->role == ROLE_COLLECTION) {
                outline.record_count++;
                outline.sum_of_times += time_ns;
            }
        }
    }
    outline.warns = trace->warnings->len > 0;
    if (outline.warns && g_str_has_prefix(trace->format, "tickmark")) {
        for (guint index = 0; index < trace->warnings->len; index++) {
            outline.digest_of_warnings += g_str_hash(trace->warnings->pdata[index]);
        }
    }
    outline.duration_ns = trace->duration_ns;
    trace_free(trace);
    return outline;
}

static void check_counting(const char *path, struct outline read) {
    const struct outline counted = read_through(path, true);
    g_assert_true(counted.is_trace);
    /* Counting trusts a checksum for the columns that it skips, and here checksums are forged. */
    if (read.warns && counted.digest_of_warnings != read.digest_of_warnings) {
        return;
    }
    g_assert_cmpuint(counted.duration_ns, ==, read.duration_ns);
    g_assert_cmpuint(counted.record_count, ==, read.record_count);
    /* An event out of order, of which a reader warns, delays the records after it. */
    g_assert_true(read.warns || counted.sum_of_times == read.sum_of_times);
}

static void run_uses(const GByteArray *input, const char *path, size_t first, size_t end) {
    const struct file copy = file_of(input->data, input->len);
    const struct file cut = file_of(input->data, input->len - input->len / 4);
    for (size_t index = first; index < end; index++) {
        use_run(index, &(struct use_files){path, copy.path, cut.path});
    }
    close(cut.descriptor);
    close(copy.descriptor);
}

/* `stderr` is diverted while a subcommand runs. */
static void print_failure(const char *text) { dprintf(STDERR_FILENO, "%s", text); }

static bool run(const uint8_t *bytes, size_t size, bool every_use) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_set_printerr_handler(print_failure);
    const uint64_t hash = size ? tmk_checksum(bytes, size) : 0;
    const uint8_t disguise = hash % RARELY;
    const size_t chosen = (hash >> 32) % (use_count * USE_ODDS);

    g_autoptr(GByteArray) input = g_byte_array_append(g_byte_array_new(), bytes, (guint)size);
    if (disguise != 0) {
        disguise_mend(input);
    }
    if (disguise == 1 && !every_use) {
        disguise_compress(input, (uint32_t)hash);
    }
    const struct file whole = file_of(input->data, input->len);
    const struct outline outline = read_through(whole.path, false);
    if (outline.is_trace && every_use) {
        check_counting(whole.path, outline);
        run_uses(input, whole.path, 0, use_count);
    } else if (outline.is_trace && chosen < use_count) {
        run_uses(input, whole.path, chosen, chosen + 1);
    } else if (outline.is_trace && chosen < 2 * use_count) {
        check_counting(whole.path, outline);
    }
    close(whole.descriptor);
    return outline.is_trace;
}

bool harness_run(const uint8_t *bytes, size_t size) { return run(bytes, size, false); }

bool harness_run_all(const uint8_t *bytes, size_t size) { return run(bytes, size, true); }
