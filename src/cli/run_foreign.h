/* Switches on the telemetry that other runtimes have built in, and gathers the files they write. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct foreign_run {
    const char *program; /* as it was typed */
    char ***environment; /* the program's, which a runtime may change */
    char ***arguments;   /* likewise, starting with its name */
    /* An absolute path beside the output, unique to the run. Every regular file whose path starts
       with it, and is not empty, is a trace of the run. Where the process is known, the path is
       STEM.PID.N, and N is larger for a program that another has executed. */
    char *stem;

    GArray *adopted;
    void **states;
};

struct foreign_runtime {
    /* Called before any program starts, so it must do no harm to one of another kind, and must keep
       the user's own settings. A thread that it starts must block all signals. Returns the state
       for `finish`. */
    void *(*prepare)(struct foreign_run *run);
    /* Called once the program has ended or failed to start, unless it or the state is NULL. */
    void (*finish)(struct foreign_run *run, void *state);
};

struct foreign_run *foreign_run_start(const char *output, uint64_t id, const char *program,
                                      char ***environment, char ***arguments);

/* For `prepare`: names a file that the user chose. It stays where it is, and if the program writes
   it, a copy is a trace of the run. */
void foreign_run_adopt(struct foreign_run *run, const char *path);

/* For `finish`: the same for a file that the program has made. */
void foreign_run_adopt_new(struct foreign_run *run, const char *path);

/* Frees the run, and returns the paths of its traces. */
GPtrArray *foreign_run_finish(struct foreign_run *run);
