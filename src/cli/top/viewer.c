#include "cli/top/viewer.h"

#include "base/error.h"
#include "cli/top/capture.h"
#include "cli/top/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_MS = 100, SUSPENSION_US = 500 * 1000, OUTPUT_SHARE = 4, LAST_READS = 64 };

struct viewer {
    int link;     /* takes a byte each way to step aside, and each side ends it when done */
    int saved[2]; /* the standard output and error, or -1 for one that was left alone */
};

struct view {
    struct screen screen;
    struct capture capture;
    struct panel *panel;
    bool output_is_new;
    int64_t due_us;
};

static void draw(struct view *view, bool afresh) {
    struct screen *screen = &view->screen;
    /* The last row stays free, so that the echo of a typed line scrolls nothing. */
    const int output_height = screen->height / OUTPUT_SHARE;
    const int panel_height = screen->height - (output_height ? output_height + 2 : 0);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    panel_fit_screen(view->panel, screen->width, panel_height, lines);
    if (output_height) {
        while ((int)lines->len < panel_height) {
            g_ptr_array_add(lines, g_strdup(""));
        }
        g_ptr_array_add(lines, g_strdup("-- The program's output. All of it is printed at the end. "
                                        "Keys go to the program."));
        capture_add_tail(&view->capture, output_height, lines);
    }
    screen_draw(screen, lines, afresh || !output_height ? CURSOR_AT_END : CURSOR_KEPT);
}

static void update(struct view *view, struct feed *feed) {
    const int64_t now_us = g_get_monotonic_time();
    if (now_us < view->due_us) {
        return;
    }
    view->due_us = now_us + TICK_MS * INT64_C(1000);
    g_autoptr(GError) error = NULL;
    const bool newer = feed_take(feed, &view->panel, &error);
    if (error) {
        panel_free(view->panel);
        view->panel = panel_of_message(error->message);
    }
    const bool resized = screen_measure(&view->screen);
    if (resized) {
        capture_copy_size(&view->capture, &view->screen);
    }
    const bool afresh = resized || view->output_is_new || !view->screen.shown;
    if (view->capture.overflowed || screen_is_in_background(&view->screen)) {
        capture_release(&view->capture, &view->screen);
    } else if (afresh || newer || error) {
        draw(view, afresh);
    }
    view->output_is_new = false;
}

/* Returns false if nobody can write any more. A terminal holds far less than these reads take, so
   what is left is from a process that is still at work. */
static bool pass_on_output(struct view *view) {
    capture_release(&view->capture, &view->screen);
    struct pollfd output = {view->capture.reading_end, POLLIN, 0};
    bool open = true;
    for (int left = LAST_READS; open && left && poll(&output, 1, 0) > 0; left--) {
        open = capture_read(&view->capture, &view->screen);
    }
    return open;
}

static void show_until_end(struct view *view, const struct watch_request *request, int link) {
    enum { OUTPUT, LINK };
    struct pollfd sources[] = {{view->capture.reading_end, POLLIN, 0}, {link, POLLIN, 0}};
    struct feed *feed = feed_start(request);
    for (;;) {
        update(view, feed);
        poll(sources, G_N_ELEMENTS(sources), TICK_MS);
        if (sources[OUTPUT].revents) {
            view->output_is_new = true;
            sources[OUTPUT].fd =
                capture_read(&view->capture, &view->screen) ? sources[OUTPUT].fd : -1;
        }
        if (sources[LINK].revents) {
            char byte = 0;
            if (read(link, &byte, 1) <= 0) {
                return;
            }
            pass_on_output(view);
            send(link, &byte, 1, MSG_NOSIGNAL);
            view->due_us = g_get_monotonic_time() + SUSPENSION_US;
        }
    }
}

/* `run` does not wait for processes that outlive the program, but their output is passed on. */
static G_NORETURN void be_viewer(struct view *view, const struct watch_request *request, int link) {
    close(view->capture.writing_end);
    show_until_end(view, request, link);
    const bool open = pass_on_output(view);
    close(link);
    while (open && capture_read(&view->capture, &view->screen)) {
    }
    _exit(0);
}

/* What goes into a pipe often comes out on the same terminal, where the view would wipe it. */
static bool find_screen(struct screen *screen, GError **error) {
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
        struct stat file;
        if (fstat(output, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode))) {
            return fail(error, "the output goes to a pipe");
        }
    }
    return screen_open(screen, STDERR_FILENO) || screen_open(screen, STDOUT_FILENO) ||
           fail(error, "the output goes to no terminal that can show it");
}

static void divert_outputs(struct viewer *viewer, const struct view *view) {
    struct stat terminal;
    fstat(view->screen.descriptor, &terminal);
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
        struct stat file;
        const bool shares =
            isatty(output) && !fstat(output, &file) && file.st_rdev == terminal.st_rdev;
        int *saved = &viewer->saved[output - STDOUT_FILENO];
        *saved = shares ? fcntl(output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
        if (*saved >= 0) {
            dup2(view->capture.writing_end, output);
        }
    }
}

/* Signals for the program's group must not end the viewer, so it starts with all of them blocked.
 */
static bool fork_viewer(struct view *view, const struct watch_request *request, int *link) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return false;
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        be_viewer(view, request, ends[1]);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
    }
    *link = ends[0];
    return pid > 0;
}

struct viewer *viewer_start(const struct watch_request *request, GError **error) {
    struct view view = {0};
    if (!find_screen(&view.screen, error) || !capture_open(&view.capture, &view.screen, error)) {
        return NULL;
    }
    struct viewer *viewer = g_new(struct viewer, 1);
    if (fork_viewer(&view, request, &viewer->link)) {
        divert_outputs(viewer, &view);
    } else {
        fail(error, "its process cannot start: %s", g_strerror(errno));
        g_clear_pointer(&viewer, g_free);
    }
    capture_close(&view.capture);
    return viewer;
}

static void await_answer(const struct viewer *viewer) {
    char unused = 0;
    TEMP_FAILURE_RETRY(read(viewer->link, &unused, 1));
}

void viewer_step_aside(void *viewer) {
    send(((struct viewer *)viewer)->link, "", 1, MSG_NOSIGNAL);
    await_answer(viewer);
}

void viewer_finish(struct viewer *viewer) {
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++) {
        const int saved = viewer->saved[output - STDOUT_FILENO];
        if (saved >= 0) {
            dup2(saved, output);
            close(saved);
        }
    }
    shutdown(viewer->link, SHUT_WR);
    await_answer(viewer);
    close(viewer->link);
    g_free(viewer);
}
