#include "read/follow.h"

#include "base/error.h"
#include "read/tmk/live/refresh.h"

#include <errno.h>
#include <sys/stat.h>

struct follower {
    char *path;
    struct read_options options;
    struct trace *trace;
    struct stat file; /* as it was when it was opened */
    bool live;        /* or else it is read as it stands */
    bool ended;
};

struct follower *follower_new(const char *path, const struct read_options *options) {
    struct follower *follower = g_new(struct follower, 1);
    *follower = (struct follower){.path = g_strdup(path), .options = *options};
    return follower;
}

void follower_free(struct follower *follower) {
    trace_free(follower->trace);
    g_free(follower->path);
    g_free(follower);
}

struct trace *follower_trace(const struct follower *follower) {
    return follower->trace;
}

static enum follow_state open_file(struct follower *follower, GError **error) {
    const char *path = follower->path;
    struct input *input = input_open(path, error);
    if (!input) {
        return FOLLOW_FAILED;
    }
    struct writer writer;
    fstat(input->descriptor, &follower->file);
    follower->live = writer_identify(&writer, input) && writer_is_writing(&writer, input);
    if (follower->live) {
        follower->trace = live_open(input, &writer, &follower->options);
        return FOLLOW_RUNNING;
    }
    input_free(input);
    follower->trace = trace_open(path, &follower->options, error);
    if (!follower->trace) {
        return FOLLOW_FAILED;
    }
    if (!g_str_has_prefix(follower->trace->format, "tickmark")) {
        trace_note(
            follower->trace,
            "Only tickmark's own traces can be followed, so this file is read as it stands.");
    }
    follower->ended = true;
    return FOLLOW_ENDED;
}

/* It looks first, because opening a named pipe would wait for a writer. */
static enum follow_state find_file(struct follower *follower, GError **error) {
    const bool standard = g_str_equal(follower->path, "-");
    struct stat file = {0};
    const bool exists = !standard && stat(follower->path, &file) == 0;
    if (standard || (exists && !S_ISREG(file.st_mode))) {
        fail(error, "cannot follow %s: it is not a regular file. Record to a file, and name that",
             standard ? "standard input" : follower->path);
        return FOLLOW_FAILED;
    }
    return (exists ? !file.st_size : errno == ENOENT) ? FOLLOW_WAITING : open_file(follower, error);
}

enum follow_state follower_refresh(struct follower *follower, GError **error) {
    if (!follower->trace) {
        const enum follow_state state = find_file(follower, error);
        if (state != FOLLOW_RUNNING) {
            return state;
        }
    }
    follower->ended = follower->ended || !live_refresh(follower->trace);
    return follower->ended ? FOLLOW_ENDED : FOLLOW_RUNNING;
}

bool follower_is_replaced(const struct follower *follower) {
    const struct stat *old = &follower->file;
    struct stat file;
    if (!follower->trace || stat(follower->path, &file) != 0) {
        return false;
    }
    if (file.st_ino != old->st_ino || file.st_dev != old->st_dev) {
        return true;
    }
    return follower->live
               ? live_is_overwritten(follower->trace)
               : file.st_size != old->st_size || file.st_mtim.tv_sec != old->st_mtim.tv_sec ||
                     file.st_mtim.tv_nsec != old->st_mtim.tv_nsec;
}

bool follow_peek(const char *path, struct follow_peek *peek) {
    struct input *input = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    struct writer writer;
    const bool known = input && writer_identify(&writer, input);
    if (known) {
        peek->running = writer_is_writing(&writer, input) && writer.seen;
        peek->run = writer.process.run;
        peek->processor_ticks = writer.processor_ticks;
    }
    g_clear_pointer(&input, input_free);
    return known;
}
