#include "read/tmk/live/writer.h"

#include "base/processes.h"
#include "format/checksum.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The writer thread renews the clock four times a second. */
enum { SILENCE_US = 2 * G_USEC_PER_SEC };

struct front {
    struct file_header file;
    struct chunk_header header;
    struct process_chunk process;
};

/* The live status follows the process chunk. */
static bool read_status(const struct input *input, struct status_chunk *status) {
    struct front front;
    memcpy(&front, input->head, sizeof front);
    struct {
        struct chunk_header header;
        struct status_chunk status;
    } chunk = {0};
    const off_t offset = (off_t)offsetof(struct front, process) + front.header.size;
    const bool whole = pread(input->descriptor, &chunk, sizeof chunk, offset) == sizeof chunk;
    *status = chunk.status;
    return whole && chunk.header.kind == CHUNK_LIVE_STATUS;
}

bool writer_identify(struct writer *writer, const struct input *input) {
    struct front front;
    if (input->expansion || input->head_size < sizeof front) {
        return false;
    }
    memcpy(&front, input->head, sizeof front);
    struct status_chunk status;
    *writer =
        (struct writer){.process = front.process, .has_live_area = read_status(input, &status)};
    return memcmp(front.file.magic, FILE_MAGIC, sizeof front.file.magic) == 0 &&
           front.file.version == FORMAT_VERSION && tmk_chunk_header_is_valid(&front.header) &&
           front.header.kind == CHUNK_PROCESS;
}

bool process_is_running(const struct process_chunk *process, uint64_t *processor_ticks) {
    g_auto(GStrv) fields = process_fields(process->pid);
    if (!fields) {
        return false;
    }
    *processor_ticks =
        process_number(fields, PROCESS_USER_TIME) + process_number(fields, PROCESS_SYSTEM_TIME);
    return (!process->birth || process_number(fields, PROCESS_START_TIME) == process->birth) &&
           (fields[PROCESS_STATE][0] != 'Z' || process_number(fields, PROCESS_THREADS) != 1);
}

static bool has_open(uint64_t pid, const struct stat *file) {
    g_autofree char *folder = g_strdup_printf("/proc/%" PRIu64 "/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat target;
        if (!stat(path, &target) && target.st_ino == file->st_ino &&
            target.st_dev == file->st_dev) {
            return true;
        }
    }
    return false;
}

/* For a host that has closed the descriptor. Maps that cannot be read prove nothing. */
static bool may_have_mapped(uint64_t pid, const struct stat *file) {
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/maps", pid);
    g_autofree char *inode = g_strdup_printf(" %ju ", (uintmax_t)file->st_ino);
    g_autofree char *maps = NULL;
    return !g_file_get_contents(path, &maps, NULL, NULL) || !*maps || strstr(maps, inode);
}

static bool renews_clock(const struct input *input) {
    struct status_chunk status;
    if (!read_status(input, &status)) {
        return false;
    }
    const int64_t renewed_us = (int64_t)(status.clocks[status.latest & 1].nanoseconds / 1000);
    const int64_t silence_us = g_get_monotonic_time() - renewed_us;
    return ABS(silence_us) < SILENCE_US;
}

bool writer_is_writing(struct writer *writer, const struct input *input) {
    if (!process_is_running(&writer->process, &writer->processor_ticks)) {
        return !writer->seen && renews_clock(input);
    }
    writer->seen = true;
    struct stat file;
    return !writer->has_live_area || renews_clock(input) || fstat(input->descriptor, &file) != 0 ||
           has_open(writer->process.pid, &file) || may_have_mapped(writer->process.pid, &file);
}
