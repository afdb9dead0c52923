/* Turns a trace that is being written into one panel after another. */
#pragma once

#include "present/live/panel.h"
#include "read/follow.h"

enum { USUAL_INTERVAL_MS = 1000 };

struct watch_request {
    const char *path;
    uint64_t run; /* if not 0, the busiest of this run's traces is watched, and no other file */
    uint64_t interval_ms;
    struct read_options reading;
};

struct watch *watch_new(const struct watch_request *request);
void watch_free(struct watch *watch);

/* Waits until the next panel is due. `panel` gets NULL if nothing has changed or it fails. After
   the end, it goes on to a file that replaces this one. */
enum follow_state watch_next(struct watch *watch, struct panel **panel, GError **error);
