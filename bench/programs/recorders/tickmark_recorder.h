/* tickmark, with its settings from the environment. UNTIMED makes every event skip the clock. */
#pragma once

#include "tickmark_events.h"

#include <err.h>
#include <string.h>

struct recorder {};

static inline void recorder_start(const char *path) {
    const int error = tmk_start(&(struct tmk_config){.path = path});
    if (error) {
        errx(1, "tmk_start: %s", strerror(error));
    }
}

static inline struct recorder recorder_for_thread(void) { return (struct recorder){}; }
static inline void recorder_stop(void) { tmk_stop(); }

#ifdef UNTIMED
#define EMIT TMK_EMIT_UNTIMED
#else
#define EMIT TMK_EMIT
#endif

#define RECORD(recorder, ...)                                                                      \
    do {                                                                                           \
        (void)(recorder);                                                                          \
        EMIT(__VA_ARGS__);                                                                         \
    } while (0)
