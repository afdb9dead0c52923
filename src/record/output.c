#include "record/output.h"

#include "format/checksum.h"
#include "record/claim.h"
#include "record/clock.h"
#include "record/descriptor.h"
#include "record/section.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    enum sink sink;
    struct claim claim;
    uint64_t end; /* of what has been reserved in the file */
    int broken;   /* why a sequential sink takes nothing more */
    bool mapped;  /* `front` is the file's first page */
    bool warned;
} output;

/* Stays reserved for good, so that a loss can be counted without the lock. */
static struct front *front;

enum sink tmk_output_sink(void) { return output.sink; }

const char *tmk_output_name(void) {
    const char *path = output.claim.path[0] ? output.claim.path : tmk_session.settings.path;
    return tmk_session.settings.output ? "the output function" : path;
}

struct status_chunk *tmk_status(void) {
    return &front->status;
}

bool tmk_status_is_live(void) { return output.mapped; }

void tmk_status_lose(uint64_t events) {
    __atomic_fetch_add(&front->status.lost, events, __ATOMIC_RELAXED);
}

/* The next pair is due when the run is twice as old, which bounds the error of extrapolating. */
struct clock_pair tmk_status_refresh_clock(void) {
    struct status_chunk *status = &front->status;
    const struct clock_pair now = tmk_clock_pair();
    const uint64_t next = !status->latest;
    status->flags |= tmk_os_memory_was_refused() ? STATUS_SHORT_OF_MEMORY : 0;
    status->clocks[next] = now;
    STORE(status->latest, next);
    STORE(tmk_session.clock_due, now.ticks + (now.ticks - tmk_session.start.ticks));
    return now;
}

static void warn_once(const char *action, int error, const char *consequence) {
    if (!__atomic_exchange_n(&output.warned, true, __ATOMIC_RELAXED)) {
        tmk_warn("cannot %s %.300s: %s; %s", action, tmk_output_name(), tmk_os_error_text(error),
                 consequence);
    }
}

static int noted(int error) {
    if (error) {
        warn_once("write to", error, "the program runs on, and events are being lost");
    }
    return error;
}

static int checked_descriptor(void) { return tmk_claim_checked_descriptor(&output.claim); }

/* After a failure the reader's place in the bytes is unknown, so nothing more may follow. */
static int write_in_sequence(const void *bytes, size_t size) {
    const struct settings *settings = &tmk_session.settings;
    if (!output.broken) {
        output.broken = output.sink == SINK_FUNCTION
                            ? settings->output(settings->context, bytes, size)
                            : tmk_descriptor_write(checked_descriptor(), bytes, size, IN_SEQUENCE);
    }
    return output.broken;
}

uint64_t tmk_output_reserve(size_t size) {
    return __atomic_fetch_add(&output.end, size, __ATOMIC_RELAXED);
}

int tmk_output_write(const void *chunks, size_t size, uint64_t offset) {
    return noted(output.sink == SINK_FILE
                     ? tmk_descriptor_write(checked_descriptor(), chunks, size, offset)
                     : write_in_sequence(chunks, size));
}

static bool map_extent(void *pages, size_t size, int descriptor, uint64_t offset) {
    const int error = tmk_os_map_file(pages, size, descriptor, offset);
    if (error) {
        warn_once("map", error, "a crash would lose the newest events");
    }
    return !error;
}

/* Writing the pages first gives them disk blocks; a store to a hole on a full disk is a SIGBUS. */
bool tmk_output_make_live(void *pages, size_t size, const void *prefix, size_t prefix_size) {
    if (!output.mapped) {
        return false;
    }
    tmk_section_works();
    const uint64_t page = tmk_os_whole_pages(1);
    uint64_t end = LOAD(output.end);
    uint64_t offset = 0;
    do {
        offset = (end + prefix_size + page - 1) / page * page;
    } while (!__atomic_compare_exchange_n(&output.end, &end, offset + size, false, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    const int descriptor = checked_descriptor();
    /* The file gets its length first, so that a kill leaves no chunk of counters cut short. */
    return !(prefix_size && noted(tmk_descriptor_write(descriptor, "", 1, offset + size - 1))) &&
           !noted(tmk_descriptor_write(descriptor, prefix, prefix_size, offset - prefix_size)) &&
           !noted(tmk_descriptor_write(descriptor, pages, size, offset)) &&
           map_extent(pages, size, descriptor, offset);
}

static void fill_front(uint64_t process_flags) {
    *front = (struct front){
        .file.version = FORMAT_VERSION,
        .process.facts = {.pid = (uint64_t)getpid(),
                          .parent_pid = (uint64_t)getppid(),
                          .birth = tmk_os_process_birth((uint64_t)getpid()),
                          .run = tmk_session.settings.run,
                          .flags = process_flags,
                          .start = tmk_session.start},
        .status_header = tmk_chunk_header(CHUNK_LIVE_STATUS, NULL, sizeof front->status),
        .status.clocks = {tmk_session.start, tmk_session.start},
    };
    memcpy(front->file.magic, FILE_MAGIC, sizeof front->file.magic);
    snprintf(front->process.program, sizeof front->process.program, "%s", tmk_os_program_name());
    front->process_header = tmk_chunk_header(CHUNK_PROCESS, &front->process, sizeof front->process);
}

static int open_path(bool first) {
    struct claim *claim = &output.claim;
    const int error = tmk_claim(claim, first, front);
    if (error) {
        return error;
    }
    output.sink = claim->pipe ? SINK_PIPE : SINK_FILE;
    if (!claim->pipe) {
        output.end = sizeof *front;
        output.mapped = map_extent(front, sizeof *front, claim->descriptor, 0);
    }
    return 0;
}

int tmk_output_open(bool first, uint64_t process_flags) {
    if (tmk_os_is_stuck_with_old_trace() || (!front && !(front = tmk_os_reserve(sizeof *front)))) {
        return ENOMEM;
    }
    fill_front(process_flags);
    output.sink = tmk_session.settings.output ? SINK_FUNCTION : SINK_NONE;
    output.broken = 0;
    output.warned = false;
    int error = tmk_session.settings.path[0] ? open_path(first) : 0;
    if (!error && output_is_sequential()) {
        tmk_unlock();
        error = write_in_sequence(front, offsetof(struct front, status_header));
        tmk_lock();
    }
    if (error) {
        tmk_output_close();
    }
    return error;
}

void tmk_output_close(void) {
    if (output.sink == SINK_FILE || output.sink == SINK_PIPE) {
        tmk_claim_release(&output.claim);
    }
    if (front) {
        tmk_os_blank(front, sizeof *front);
    }
    output.sink = SINK_NONE;
    output.mapped = false;
}
