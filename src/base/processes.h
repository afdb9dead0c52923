/* What /proc says of other processes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Fields of /proc/PID/stat, counted from the end of the name. */
enum process_field {
    PROCESS_STATE = 1,
    PROCESS_USER_TIME = 12,
    PROCESS_SYSTEM_TIME = 13,
    PROCESS_THREADS = 18,
    PROCESS_START_TIME = 20,
    PROCESS_VIRTUAL_SIZE = 21,
    PROCESS_CODE_START = 24,
    PROCESS_ENVIRONMENT_START = 48,
    PROCESS_ENVIRONMENT_END = 49,
};

/* NULL if there is no such process. */
GStrv process_fields(uint64_t pid);

static inline uint64_t process_number(GStrv fields, enum process_field field) {
    return g_ascii_strtoull(fields[field], NULL, 10);
}

/* Whether a process that we may look into has the text in its environment. A process whose
   environment never holds still counts as having it. */
bool some_environment_may_hold(const char *text);
