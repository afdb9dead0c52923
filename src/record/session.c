/* The life of a trace: start, first record, flush, stop, exit and fork. */
#include "record/clock.h"
#include "record/counters.h"
#include "record/definitions.h"
#include "record/descriptor.h"
#include "record/names.h"
#include "record/output.h"
#include "record/records.h"
#include "record/sealing.h"
#include "record/settings.h"
#include "record/sites.h"
#include "record/threads.h"
#include "record/tree/blocks.h"
#include "record/tree/places.h"
#include "record/tree/trees.h"
#include "record/types.h"
#include "record/writer.h"

#include <errno.h>

struct session tmk_session;

/* Keeps it in statically linked programs that never call it, for gdb. */
__attribute__((used)) static void (*const print_for_debuggers)(int, size_t) = tmk_flight_print;

/* Starting and stopping span several sections, since no thread may be made or joined inside one. */
static pthread_mutex_t control = PTHREAD_MUTEX_INITIALIZER;
static unsigned starts;

struct control_guard {
    int errno_before;
    int cancellation_before;
};

static bool take_control(struct control_guard *guard) {
    /* Entering a section first notices a fork, after which the mutex is made anew. */
    struct section section;
    if (tmk_self.controlling || !tmk_enter(&section)) {
        return false;
    }
    tmk_self.controlling = true;
    tmk_leave(&section);
    guard->errno_before = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancellation_before);
    pthread_mutex_lock(&control);
    return true;
}

static void give_up_control(const struct control_guard *guard) {
    pthread_mutex_unlock(&control);
    tmk_self.controlling = false;
    pthread_setcancelstate(guard->cancellation_before, NULL);
    errno = guard->errno_before;
}

static int open_output(bool first) {
    const uint64_t flight = tmk_session.settings.flight ? PROCESS_FLIGHT : 0;
    const uint64_t forked = tmk_session.forked ? PROCESS_FORKED : 0;
    return tmk_output_open(first, flight | forked | tmk_sites_process_flags());
}

static void begin_trace(void) {
    tmk_session.opened = true;
    tmk_types_announce();
    tmk_names_announce();
    tmk_places_announce();
    tmk_counters_cover();
    tmk_status_refresh_clock();
}

static void halt(void) {
    STORE(tmk_session.running, false);
    tmk_sites_update();
    tmk_threads_shut();
}

static void warn_of_output(int error) {
    tmk_warn("not recording: cannot write to %.300s: %s", tmk_output_name(),
             error == ELOOP ? "it is a symbolic link, or lies behind another user's"
                            : tmk_os_error_text(error));
}

bool tmk_session_open(void) {
    if (tmk_session.running && !tmk_session.opened) {
        tmk_section_works();
        const int error = open_output(false);
        if (error) {
            warn_of_output(error);
            halt();
        } else {
            begin_trace();
        }
    }
    return tmk_session.running;
}

static int begin_session(const struct tmk_config *config) {
    const struct settings *settings = &tmk_session.settings;
    int error = tmk_settings_read(config);
    if (error || !(settings->path[0] || settings->output || settings->flight)) {
        return error;
    }
    STORE(tmk_session.generation, tmk_session.generation + 1);
    STORE(tmk_session.number, tmk_session.number + 1);
    tmk_session.start = tmk_clock_pair();
    error = open_output(true);
    if (error && error != EEXIST) {
        if (!config->path && !config->output) {
            warn_of_output(error);
        }
        return error;
    }
    tmk_types_reset();
    tmk_tables_close();
    tmk_blocks_open();
    STORE(tmk_session.running, true);
    if (!error) {
        begin_trace();
    } else if (tmk_counters_in_use()) {
        tmk_session_open(); /* threads that have cells never call the library again */
    }
    tmk_sites_update();
    return 0;
}

int tmk_start(const struct tmk_config *config) {
    struct control_guard guard;
    if (!take_control(&guard)) {
        return EDEADLK;
    }
    int error = 0;
    struct section section;
    if (!starts && tmk_enter(&section)) {
        error = begin_session(config ? config : &(struct tmk_config){0});
        const struct settings *settings = &tmk_session.settings;
        const bool writer = tmk_session.running && settings->writer_thread && !settings->flight;
        tmk_leave(&section);
        if (writer) {
            tmk_writer_start();
        }
    }
    starts += !error;
    give_up_control(&guard);
    return error;
}

static void end_trace(void) {
    if (tmk_output_sink() != SINK_NONE) {
        tmk_sealing_flush(true);
        const struct clock_pair now = tmk_status_refresh_clock();
        tmk_trees_close();
        tmk_counters_write(now);
        tmk_tables_write(now);
        tmk_sealing_append_status(CHUNK_END);
    }
    tmk_buffers_close();
    tmk_counters_close();
    tmk_tables_close();
    tmk_output_close();
    tmk_session.opened = false;
}

static void end_session(void) {
    struct section section;
    if (tmk_enter(&section)) {
        halt();
        tmk_leave(&section);
    }
    tmk_writer_stop();
    if (tmk_enter(&section)) {
        if (tmk_session.opened) {
            end_trace();
        }
        tmk_leave(&section);
    }
}

static void stop(bool all) {
    struct control_guard guard;
    if (take_control(&guard)) {
        if (starts && (all || starts == 1)) {
            end_session();
        }
        starts = all || !starts ? 0 : starts - 1;
        give_up_control(&guard);
    }
}

void tmk_stop(void) { stop(false); }

/* The priority puts it after the host's own exit handlers and destructors. */
__attribute__((destructor(101))) static void stop_at_exit(void) {
    if (!LOAD(tmk_session.settings.outlasts_exit)) {
        stop(true);
    }
}

static bool is_writable(uint32_t generation) {
    return tmk_session.running && tmk_session.generation == generation &&
           tmk_output_sink() != SINK_NONE;
}

int tmk_flush(void) {
    struct section section;
    if (!tmk_enter(&section)) {
        return EDEADLK;
    }
    const uint32_t generation = tmk_session.generation;
    int error = is_writable(generation) ? tmk_sealing_flush(false) : 0;
    if (!error && is_writable(generation)) {
        const struct clock_pair now = tmk_status_refresh_clock();
        error = tmk_status()->flags & STATUS_PRIVATE_CELLS ? tmk_counters_write(now) : 0;
        if (!error && is_writable(generation) && tmk_status()->flags & STATUS_PRIVATE_TABLES) {
            error = tmk_tables_write(now);
        }
    }
    if (!error && is_writable(generation) && !tmk_status_is_live()) {
        error = tmk_sealing_append_status(CHUNK_STATUS);
    }
    tmk_finish(&section);
    return error;
}

void tmk_session_forked(void) {
    /* A pipe or a function can take only one trace. */
    const bool sequential = output_is_sequential();
    control = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tmk_output_close();
    tmk_buffers_forked();
    tmk_counters_forked();
    tmk_tables_close();
    tmk_trees_forked();
    tmk_blocks_forked();
    tmk_threads_forked();
    tmk_sealing_forked();
    tmk_writer_forked();
    tmk_definitions_forked();
    tmk_session.opened = false;
    tmk_session.forked = true;
    tmk_session.generation++;
    tmk_session.start = tmk_clock_pair();
    if (sequential) {
        halt();
    } else {
        tmk_sites_update();
    }
}
