/* The union of all threads' pauses, in all and of late. They may come in any order. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct paused_time {
    uint64_t total_ns;
    uint64_t kept_from_ns; /* only the total is known of the time before this */
    GArray *stretches;     /* in order, and apart */
};

void paused_time_init(struct paused_time *paused);
void paused_time_clear(struct paused_time *paused);
void paused_time_add(struct paused_time *paused, uint64_t begin_ns, uint64_t end_ns);

/* `from_ns` is not before `kept_from_ns`. */
uint64_t paused_time_between(const struct paused_time *paused, uint64_t from_ns, uint64_t to_ns);
