/* The view of `run --top`. It is a process of its own, which outlives `run` for as long as it takes
   to restore the terminal and pass on the program's output, however `run` ends. It never reads the
   terminal or changes its modes: the keyboard is the program's. */
#pragma once

#include "cli/top/watch.h"

/* Until viewer_finish, the standard output and error that went to the terminal go to the viewer,
   for this process and those that it starts. Call it while there is one thread. Returns NULL, with
   the reason, if there can be no view. */
struct viewer *viewer_start(const struct watch_request *request, GError **error);

/* Gives the terminal back to the shell, until the job is in the foreground again. */
void viewer_step_aside(void *viewer);

/* Returns once the terminal is restored, and has all that the program wrote. */
void viewer_finish(struct viewer *viewer);
