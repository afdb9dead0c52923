#include "present/export/write_behind.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

enum { BUFFER_COUNT = 4 };

struct write_behind {
    FILE *out;
    GThread *thread;   /* or NULL, and then the caller writes */
    GAsyncQueue *full; /* of struct buffer, and last this itself */
    GAsyncQueue *empty;
    atomic_int failure;
    struct buffer buffers[BUFFER_COUNT];
};

static void write_one(struct write_behind *behind, struct buffer *buffer) {
    if (buffer->used && !behind->failure &&
        fwrite(buffer->bytes, 1, buffer->used, behind->out) < buffer->used) {
        behind->failure = errno;
    }
    buffer->used = 0;
}

static void *write_all(void *state) {
    struct write_behind *behind = state;
    for (void *buffer = NULL; (buffer = g_async_queue_pop(behind->full)) != state;) {
        write_one(behind, buffer);
        g_async_queue_push(behind->empty, buffer);
    }
    return NULL;
}

struct write_behind *write_behind_new(FILE *out) {
    struct write_behind *behind = g_new0(struct write_behind, 1);
    behind->out = out;
    behind->full = g_async_queue_new();
    behind->empty = g_async_queue_new();
    for (size_t index = 0; index < BUFFER_COUNT; index++) {
        g_async_queue_push(behind->empty, &behind->buffers[index]);
    }
    /* The caller may hold signals off, so this thread takes only those of its own writes. */
    sigset_t others;
    sigset_t before;
    sigfillset(&others);
    sigdelset(&others, SIGPIPE);
    sigdelset(&others, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &others, &before);
    behind->thread = g_thread_try_new("write", write_all, behind, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return behind;
}

int write_behind_add(struct write_behind *behind, struct buffer *buffer) {
    if (!behind->thread) {
        write_one(behind, buffer);
        return behind->failure;
    }
    struct buffer *spare = g_async_queue_pop(behind->empty);
    const struct buffer full = *buffer;
    *buffer = *spare;
    *spare = full;
    g_async_queue_push(behind->full, spare);
    return behind->failure;
}

int write_behind_finish(struct write_behind *behind) {
    if (behind->thread) {
        g_async_queue_push(behind->full, behind);
        g_thread_join(behind->thread);
    }
    const int failure = behind->failure;
    for (size_t index = 0; index < BUFFER_COUNT; index++) {
        g_free(behind->buffers[index].bytes);
    }
    g_async_queue_unref(behind->full);
    g_async_queue_unref(behind->empty);
    g_free(behind);
    return failure;
}
