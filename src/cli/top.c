/* tickmark top */
#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "cli/top/interact.h"

#include <sys/resource.h>
#include <unistd.h>

enum { WATCHER_NICENESS = 15, PLAIN_HEIGHT = 40, LEAST_INTERVAL_MS = 100, NS_PER_MS = 1000 * 1000 };

static const char usage[] =
    "Usage: tickmark top FILE [--interval TIME]\n\n"
    "Watches the program that is writing FILE: recent pauses, the collector's share,\n"
    "the heap, counter rates and top sites. It waits for a file that is not there\n"
    "yet, and goes on to one that replaces it. q quits. Without a terminal, it\n"
    "prints a page at each interval until the program ends.\n\n"
    "Options:\n"
    "  --interval TIME    between two refreshes, from 100ms up (default 1s)\n"
    "  --tick-rate RATE   ticks a second, such as 2.4GHz, for MPS telemetry\n"
    "  --executable PROGRAM\n"
    "                     take function names from it, for a Spacetime profile\n\n"
    "Examples:\n"
    "  tickmark top gc.tmk\n"
    "  tickmark top gc.tmk --interval 10s > gc.log\n";

static bool read_interval(const char *text, uint64_t *interval_ms, GError **error) {
    uint64_t interval_ns = 0;
    if (!arguments_duration("--interval", text, &interval_ns, error)) {
        return false;
    }
    *interval_ms = interval_ns / NS_PER_MS;
    return *interval_ms >= LEAST_INTERVAL_MS ||
           fail(error, "--interval needs at least 100ms, not '%s'", text);
}

static bool take_option(void *context, int option, GError **error) {
    (void)option;
    return read_interval(optarg, &((struct watch_request *)context)->interval_ms, error);
}

static bool parse(struct watch_request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {{"interval", required_argument, NULL, 'i'}, {0}};
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    request->path = arguments_file(count, arguments, error);
    return request->path != NULL;
}

static bool print_page(const struct panel *panel, bool last, GError **error) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    panel_fit(panel, PLAIN_HEIGHT, lines);
    for (guint index = 0; index < lines->len; index++) {
        puts(lines->pdata[index]);
    }
    fputs(last ? "" : "\n\n", stdout);
    return output_is_written(stdout, error);
}

static bool print_pages(const struct watch_request *request, GError **error) {
    struct watch *watch = watch_new(request);
    bool fine = true;
    for (enum follow_state state = FOLLOW_WAITING; fine && state != FOLLOW_ENDED;) {
        struct panel *panel = NULL;
        state = watch_next(watch, &panel, error);
        fine =
            state != FOLLOW_FAILED && (!panel || print_page(panel, state == FOLLOW_ENDED, error));
        g_clear_pointer(&panel, panel_free);
    }
    watch_free(watch);
    return fine;
}

int top_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    struct watch_request request = {.interval_ms = USUAL_INTERVAL_MS};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    /* Where they share a processor, the program and its writer thread come first. */
    setpriority(PRIO_PROCESS, 0, WATCHER_NICENESS);
    struct screen screen;
    const bool fine = screen_open(&screen, STDOUT_FILENO) ? interact(&screen, &request, &error)
                                                          : print_pages(&request, &error);
    return fine ? STATUS_FINE : complain(error);
}
