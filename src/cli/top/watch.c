#include "cli/top/watch.h"

#include "cli/top/choice.h"
#include "read/symbols/resolve.h"

enum { WAITING_US = 100 * 1000 };

struct watch {
    struct watch_request request;
    struct choice choice;
    GHashTable *modules;
    struct follower *follower; /* or NULL */
    struct vitals *vitals;     /* or NULL */
    enum follow_state state;
    bool said_waiting;
    int64_t due_us;
};

struct watch *watch_new(const struct watch_request *request) {
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){.request = *request, .modules = symbols_cache_new()};
    watch->request.reading.only_count_events = true;
    choice_init(&watch->choice, request->path, request->run);
    return watch;
}

static void let_go(struct watch *watch) {
    g_clear_pointer(&watch->vitals, vitals_free);
    g_clear_pointer(&watch->follower, follower_free);
    watch->state = FOLLOW_WAITING;
}

void watch_free(struct watch *watch) {
    let_go(watch);
    choice_clear(&watch->choice);
    g_hash_table_unref(watch->modules);
    g_free(watch);
}

static void choose_file(struct watch *watch) {
    const bool of_run = watch->request.run;
    if (of_run ? choice_changes(&watch->choice)
               : !watch->follower || follower_is_replaced(watch->follower)) {
        let_go(watch);
        watch->follower = follower_new(of_run ? watch->choice.chosen : watch->request.path,
                                       &watch->request.reading);
    }
}

static struct panel *panel_of_news(struct watch *watch) {
    struct trace *trace = follower_trace(watch->follower);
    watch->vitals = watch->vitals ? watch->vitals : vitals_new(trace);
    const struct record *batch = NULL;
    for (size_t count = 0; (count = trace_read(trace, &batch)) > 0;) {
        vitals_add(watch->vitals, batch, count);
    }
    symbols_resolve(trace, watch->modules);
    vitals_update(watch->vitals, watch->state == FOLLOW_ENDED);
    return panel_of_vitals(watch->vitals, watch->state == FOLLOW_ENDED);
}

static struct panel *panel_of_waiting(const struct watch_request *request) {
    const char *more =
        request->run
            ? " MPS, OCaml and GHC programs cannot be watched, and get their summary at the end."
            : "";
    g_autofree char *message =
        g_strdup_printf("Waiting for a program to write %s.%s", request->path, more);
    return panel_of_message(message);
}

enum follow_state watch_next(struct watch *watch, struct panel **panel, GError **error) {
    g_usleep((gulong)MAX(watch->due_us - g_get_monotonic_time(), 0));
    const int64_t began_us = g_get_monotonic_time();
    *panel = NULL;
    choose_file(watch);
    if (watch->follower && watch->state != FOLLOW_ENDED) {
        watch->state = follower_refresh(watch->follower, error);
        if (watch->state == FOLLOW_RUNNING || watch->state == FOLLOW_ENDED) {
            *panel = panel_of_news(watch);
        }
    }
    const bool waiting = watch->state == FOLLOW_WAITING;
    if (waiting && !watch->said_waiting) {
        *panel = panel_of_waiting(&watch->request);
    }
    watch->said_waiting = waiting;
    watch->due_us = began_us + (waiting ? WAITING_US : (int64_t)watch->request.interval_ms * 1000);
    return watch->state;
}
