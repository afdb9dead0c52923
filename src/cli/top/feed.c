#include "cli/top/feed.h"

#include <sched.h>

struct feed {
    struct watch *watch;
    GMutex lock; /* of the two below */
    struct panel *panel;
    GError *error;
};

/* A process has one, which its thread may be using until the very end. */
static struct feed only_feed;

static void *watch_for_ever(void *context) {
    struct feed *feed = context;
    /* Such a thread does not push the program aside when it wakes. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    for (enum follow_state state = FOLLOW_WAITING; state != FOLLOW_FAILED;) {
        struct panel *panel = NULL;
        GError *error = NULL;
        state = watch_next(feed->watch, &panel, &error);
        g_mutex_lock(&feed->lock);
        if (panel) {
            g_clear_pointer(&feed->panel, panel_free);
            feed->panel = panel;
        }
        feed->error = error;
        g_mutex_unlock(&feed->lock);
    }
    return NULL;
}

struct feed *feed_start(const struct watch_request *request) {
    g_autofree char *message = g_strdup_printf("Reading %s", request->path);
    only_feed.watch = watch_new(request);
    only_feed.panel = panel_of_message(message);
    g_thread_unref(g_thread_new("watch", watch_for_ever, &only_feed));
    return &only_feed;
}

bool feed_take(struct feed *feed, struct panel **panel, GError **error) {
    g_mutex_lock(&feed->lock);
    const bool newer = feed->panel;
    if (newer) {
        g_clear_pointer(panel, panel_free);
        *panel = g_steal_pointer(&feed->panel);
    }
    if (feed->error) {
        g_propagate_error(error, g_steal_pointer(&feed->error));
    }
    g_mutex_unlock(&feed->lock);
    return newer;
}
