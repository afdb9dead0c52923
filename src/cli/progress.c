#include "cli/progress.h"

#include "present/units.h"

#include <stdio.h>
#include <unistd.h>

enum { DELAY_US = 500 * 1000, INTERVAL_US = 100 * 1000, LINE_WIDTH = 40 };

struct progress progress_start(void) {
    return (struct progress){.enabled = isatty(STDERR_FILENO),
                             .due_us = g_get_monotonic_time() + DELAY_US};
}

void progress_update(void *context, const struct trace *trace) {
    struct progress *progress = context;
    if (!progress->enabled || g_get_monotonic_time() < progress->due_us) {
        return;
    }
    g_autofree char *line =
        g_strdup_printf("Reading: %s of %s", units_bytes(trace->bytes_read).text,
                        units_bytes(trace->bytes_total).text);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    progress->shown = true;
    progress->due_us = g_get_monotonic_time() + INTERVAL_US;
}

void progress_erase(struct progress *progress) {
    if (progress->shown) {
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
        progress->shown = false;
    }
}
