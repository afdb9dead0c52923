#include "record/writer.h"

#include "record/output.h"
#include "record/sealing.h"
#include "record/section.h"

/* A wake-up costs the emitting thread a system call, so it waits for a few buffers. */
#define QUEUE_TO_WAKE 4
#define QUEUE_LIMIT 12
#define SEQUENTIAL_QUEUE_LIMIT 64
#define TICK_MILLISECONDS 250

static struct writer {
    pthread_t thread;
    bool joinable;
    bool working;
    uint32_t asleep;
} writer;

/* It leaves with the main thread, or it would keep alive a process that ends by pthread_exit. */
static void *write_buffers(void *unused) {
    struct section section;
    tmk_enter(&section);
    while (writer.working) {
        if (tmk_session.opened) {
            tmk_sealing_drain();
            tmk_status()->writer_ns = tmk_os_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
            tmk_status_refresh_clock();
        }
        if (tmk_sealing_queued() >= QUEUE_TO_WAKE || !writer.working) {
            continue;
        }
        STORE(writer.asleep, true);
        tmk_unlock();
        tmk_os_wait(&writer.asleep, true, TICK_MILLISECONDS);
        const bool outlives_main = LOAD(writer.asleep) && !tmk_os_main_thread_runs();
        tmk_lock();
        STORE(writer.asleep, false);
        writer.working &= !outlives_main;
    }
    tmk_leave(&section);
    return unused;
}

static void set_working(bool working) {
    struct section section;
    if (tmk_enter(&section)) {
        writer.working = working;
        STORE(writer.asleep, false);
        tmk_os_wake(&writer.asleep, 1);
        tmk_leave(&section);
    }
}

void tmk_writer_start(void) {
    if (tmk_os_main_thread_runs()) {
        set_working(true);
        writer.joinable = tmk_os_start_thread(&writer.thread, write_buffers) == 0;
        if (!writer.joinable) {
            set_working(false);
        }
    }
}

void tmk_writer_stop(void) {
    if (writer.joinable) {
        set_working(false);
        /* As the last thread of the process, the writer runs the exit handlers itself. */
        if (!pthread_equal(writer.thread, pthread_self())) {
            pthread_join(writer.thread, NULL);
        }
        writer.joinable = false;
    }
}

void tmk_writer_keep_up(void) {
    if (tmk_session.settings.flight) {
        return;
    }
    if (!writer.working) {
        tmk_sealing_relieve(0, true);
        return;
    }
    if (tmk_sealing_queued() >= QUEUE_TO_WAKE && writer.asleep) {
        STORE(writer.asleep, false);
        tmk_unlock();
        tmk_os_wake(&writer.asleep, 1);
        tmk_lock();
    }
    const bool sequential = output_is_sequential();
    tmk_sealing_relieve(sequential ? SEQUENTIAL_QUEUE_LIMIT : QUEUE_LIMIT, !sequential);
}

void tmk_writer_forked(void) { writer = (struct writer){0}; }
