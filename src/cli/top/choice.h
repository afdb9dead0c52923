/* Which of a run's traces to watch: that of the running process which has worked most. So a wrapper
   script gives way to the program that it starts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct choice {
    const char *path; /* the others are PATH.PID.N */
    uint64_t run;
    char *chosen;         /* or NULL */
    GHashTable *finished; /* paths that need no second look */
};

void choice_init(struct choice *choice, const char *path, uint64_t run);
void choice_clear(struct choice *choice);

/* Looks again, and says whether `chosen` is now another file. */
bool choice_changes(struct choice *choice);
