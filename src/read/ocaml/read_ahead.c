#include "read/ocaml/read_ahead.h"

/* Either side wakes the other only at half of the batches, since waking is as costly as filling. */
enum { BATCH_COUNT = 16 };

struct read_ahead {
    batch_filler *fill;
    void *context;
    GThread *thread; /* or NULL */
    GMutex lock;
    GCond changed;
    uint64_t filled;
    uint64_t taken; /* the caller still holds the last of these */
    bool ended;
    struct batch batches[BATCH_COUNT];
};

static uint64_t backlog(const struct read_ahead *ahead) { return ahead->filled - ahead->taken; }

static bool fill_one(struct read_ahead *ahead, struct batch *batch) {
    batch_empty(batch);
    return ahead->fill(ahead->context, batch);
}

static void *fill_all(void *state) {
    struct read_ahead *ahead = state;
    for (bool ended = false; !ended;) {
        const bool more = fill_one(ahead, &ahead->batches[ahead->filled % BATCH_COUNT]);
        g_mutex_lock(&ahead->lock);
        ahead->filled++;
        ahead->ended |= !more;
        if (ahead->ended || backlog(ahead) == BATCH_COUNT / 2) {
            g_cond_signal(&ahead->changed);
        }
        while (!ahead->ended && backlog(ahead) == BATCH_COUNT - 1) {
            g_cond_wait(&ahead->changed, &ahead->lock);
        }
        ended = ahead->ended;
        g_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

struct read_ahead *read_ahead_new(batch_filler *fill, void *context, bool wants_thread) {
    struct read_ahead *ahead = g_new0(struct read_ahead, 1);
    ahead->fill = fill;
    ahead->context = context;
    g_mutex_init(&ahead->lock);
    g_cond_init(&ahead->changed);
    ahead->thread = wants_thread ? g_thread_try_new("read", fill_all, ahead, NULL) : NULL;
    return ahead;
}

void read_ahead_free(struct read_ahead *ahead) {
    if (ahead->thread) {
        g_mutex_lock(&ahead->lock);
        ahead->ended = true;
        g_cond_signal(&ahead->changed);
        g_mutex_unlock(&ahead->lock);
        g_thread_join(ahead->thread);
    }
    g_mutex_clear(&ahead->lock);
    g_cond_clear(&ahead->changed);
    g_free(ahead);
}

const struct batch *read_ahead_next(struct read_ahead *ahead) {
    if (!ahead->thread) {
        struct batch *batch = ahead->ended ? NULL : ahead->batches;
        ahead->ended = !batch || !fill_one(ahead, batch);
        return batch;
    }
    g_mutex_lock(&ahead->lock);
    while (!ahead->ended && !backlog(ahead)) {
        g_cond_wait(&ahead->changed, &ahead->lock);
    }
    const struct batch *batch =
        backlog(ahead) ? &ahead->batches[ahead->taken++ % BATCH_COUNT] : NULL;
    if (backlog(ahead) == BATCH_COUNT / 2) {
        g_cond_signal(&ahead->changed);
    }
    g_mutex_unlock(&ahead->lock);
    return batch;
}
