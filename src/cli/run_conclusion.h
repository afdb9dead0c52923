/* What `run` does once its program has ended. */
#pragma once

#include "cli/run.h"

#include <glib.h>
#include <sys/types.h>

/* Puts the traces in their places and summarises them on stderr, or says why there are none.
   `obstacle` is why the adapter could not be preloaded, or NULL. */
void run_conclude(const struct run *run, pid_t pid, const GPtrArray *foreign_files,
                  const GError *obstacle);
