/* Runs a program as if nothing stood between it and whoever started tickmark. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    int status; /* as waitpid gives it */

    /* If set, is called just before tickmark stops along with the program. */
    void (*before_stop)(void *context);
    void *context;
};

/* Starts the program, passes signals on to it, and waits for its end. If it cannot be started,
   returns false, with the status that a shell would give. */
bool process_run(struct process *process, char **arguments, char **environment, GError **error);

/* Returns the exit status to leave with or, if a signal killed the program, dies of that signal. */
int process_mirror_end(const struct process *process);
