/* Hosts whose trace another user would like to read, or to send somewhere else. */
#include "scenario.h"

#include <sys/stat.h>
#include <sys/syscall.h>

/* The argument, if there is one, is a path that the program chooses itself. */
SCENARIO(recording) {
    umask(0);
    tell("error", (uint64_t)tmk_start(&(struct tmk_config){.path = arguments[0]}));
    tell("privileged", getuid() != geteuid());
    emit_steps(0, 0, 10);
}

SCENARIO(silently) {
    start();
    emit_steps(0, 0, 10);
}

/* The child finds links to the argument under the first names that it tries. */
SCENARIO(forking_among_links) {
    umask(0);
    start();
    const pid_t child = fork();
    if (child == 0) {
        const char *const names[] = {"%d", "%d.%d.1", "trace.tmk.%d.1"};
        for (size_t index = 0; index < LENGTH(names); index++) {
            char name[64];
            snprintf(name, sizeof name, names[index], (int)getpid(), (int)getpid());
            CHECK(symlink(arguments[0], name) == 0);
        }
        emit_steps(1, 0, 10);
        tmk_stop();
        _exit(0);
    }
    await_success(child);
}

/* The trace moves to the first argument, and a link to the second takes its name. */
SCENARIO(reopening) {
    const char *trace = getenv("TICKMARK_OUTPUT");
    start();
    emit_steps(0, 0, 10);
    CHECK(rename(trace, arguments[0]) == 0 && symlink(arguments[1], trace) == 0);
    CHECK(syscall(SYS_close_range, 3, ~0u, 0) == 0);
    emit_steps(0, 10, 20000);
}

MAIN(NAMED(recording), NAMED(silently), NAMED(forking_among_links), NAMED(reopening))
