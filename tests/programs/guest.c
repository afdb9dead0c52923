/* Hosts and disks that make recording hard. */
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>

TMK_EVENT(note, notes, "Text", (str, text))
TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_COUNTER(ticks, "A counter")

static void limit_file_size(uint64_t bytes) {
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}) == 0);
}

static void check_no_signal_is_held_back(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    CHECK(!sigismember(&blocked, SIGXFSZ) && !sigismember(&blocked, SIGPIPE));
}

static void emit_a_million(uint32_t source) {
    emit_steps(source, 0, 1000000);
    check_no_signal_is_held_back();
}

/* The second thread comes when there is no room left for its buffers. */
SCENARIO(overflowing) {
    if (arguments[0]) {
        limit_file_size(number_in(arguments[0]));
    }
    tell("error", (uint64_t)tmk_start(NULL));
    emit_a_million(0);
    run_workers(1, 1, emit_a_million);
}

#define KEEPS_ERRNO(statement)                                                                     \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        statement;                                                                                 \
        CHECK(errno == EDOM);                                                                      \
    } while (0)

/* The limit makes the library's own calls fail. */
SCENARIO(keeping_errno) {
    KEEPS_ERRNO(CHECK(tmk_start(&(struct tmk_config){.path = "/dev/null/trace"}) != 0));
    KEEPS_ERRNO(start());
    KEEPS_ERRNO(emit_step(0, 0));
    limit_file_size(1);
    KEEPS_ERRNO(emit_steps(0, 1, 200000));
    KEEPS_ERRNO(TMK_EMIT(note, "text"));
    KEEPS_ERRNO(TMK_TICK(ticks));
    KEEPS_ERRNO(TMK_BEGIN(minor));
    KEEPS_ERRNO(tmk_collection_record(&(struct tmk_collection)TMK_COLLECTION_INIT));
    KEEPS_ERRNO(TMK_END(minor));
    KEEPS_ERRNO(tmk_intern("text"));
    KEEPS_ERRNO(tmk_label(arguments, "text"));
    KEEPS_ERRNO(tmk_thread_name("text"));
    KEEPS_ERRNO(tmk_mark("text"));
    KEEPS_ERRNO(tmk_pause());
    KEEPS_ERRNO(tmk_resume());
    KEEPS_ERRNO(tmk_kind_clear("notes"));
    KEEPS_ERRNO(tmk_flight_print(-1, 10));
    KEEPS_ERRNO(tmk_flush());
    KEEPS_ERRNO(tmk_stop());
}

/* As a daemon does: leaves its folder, closes everything, and opens a file of its own. */
SCENARIO(closing_descriptors) {
    start();
    emit_steps(0, 0, 20000);
    CHECK(tmk_flush() == 0);
    CHECK(chdir("/") == 0 && syscall(SYS_close_range, 3, ~0u, 0) == 0);
    /* The writer thread may take some number meanwhile, to open the trace again. */
    bool owned[2048] = {false};
    int last = open(arguments[0], O_RDWR | O_APPEND);
    CHECK(last >= 0);
    owned[last] = true;
    for (int next; last < 1023 && (next = dup(last)) >= 0;) {
        owned[last = next] = true;
    }
    CHECK(syscall(SYS_close_range, (unsigned)last - 9, ~0u, 0) == 0);
    emit_steps(0, 20000, 60000);
    tmk_stop();
    for (int descriptor = 3; descriptor < last - 9; descriptor++) {
        CHECK(!owned[descriptor] || fcntl(descriptor, F_GETFD) == 0);
    }
}

SCENARIO(removing_the_trace) {
    start();
    CHECK(unlink(arguments[0]) == 0 && syscall(SYS_close_range, 3, ~0u, 0) == 0);
    emit_steps(0, 0, 20000);
}

/* The trace must not take the place of the output that the host closed. */
SCENARIO(without_standard_streams) {
    syscall(SYS_close_range, 0, 2, 0);
    start();
    emit_steps(0, 0, 100);
    for (int descriptor = 0; descriptor < 3; descriptor++) {
        CHECK(write(descriptor, "the host's output", 17) == -1);
    }
}

MAIN(NAMED(overflowing), NAMED(keeping_errno), NAMED(closing_descriptors),
     NAMED(removing_the_trace), NAMED(without_standard_streams))
