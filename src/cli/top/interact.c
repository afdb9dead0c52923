#include "cli/top/interact.h"

#include "cli/top/feed.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

enum { TICK_MS = 100, LEAST_HEIGHT_FOR_HINT = 8 };

struct session {
    struct screen *screen;
    bool has_keys;
    struct termios modes; /* as they were before the screen was shown */
    struct panel *panel;
};

static void draw(struct session *session) {
    struct screen *screen = session->screen;
    if (!screen->shown && session->has_keys) {
        tcgetattr(STDIN_FILENO, &session->modes);
        struct termios modes = session->modes;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    const bool hints = screen->height >= LEAST_HEIGHT_FOR_HINT;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    panel_fit_screen(session->panel, screen->width, screen->height - hints, lines);
    while (hints && (int)lines->len < screen->height) {
        const char *hint = session->has_keys ? "q quits" : "Ctrl-C quits";
        g_ptr_array_add(lines, g_strdup((int)lines->len + 1 == screen->height ? hint : ""));
    }
    screen_draw(screen, lines, CURSOR_HIDDEN);
}

static void restore(struct session *session) {
    if (session->screen->shown && session->has_keys) {
        tcsetattr(STDIN_FILENO, TCSANOW, &session->modes);
    }
    screen_hide(session->screen);
}

/* Lets a pending signal do what it would have done, with the terminal restored. */
static void give_way(struct session *session, const sigset_t *signals) {
    restore(session);
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
}

/* So does the end of the input, which is a terminal that has gone. */
static bool key_quits(void) {
    char key = 0;
    return read(STDIN_FILENO, &key, 1) <= 0 || g_ascii_tolower(key) == 'q';
}

bool interact(struct screen *screen, const struct watch_request *request, GError **error) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++) {
        sigaddset(&signals, numbers[index]);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    struct session session = {.screen = screen, .has_keys = isatty(STDIN_FILENO)};
    enum { KEYS, SIGNALS };
    struct pollfd sources[] = {{-1, POLLIN, 0}, {signalfd(-1, &signals, 0), POLLIN, 0}};
    struct feed *feed = feed_start(request);
    for (bool done = false; !done;) {
        sources[KEYS].fd = screen->shown && session.has_keys ? STDIN_FILENO : -1;
        poll(sources, G_N_ELEMENTS(sources), TICK_MS);
        if (sources[SIGNALS].revents) {
            give_way(&session, &signals);
            continue;
        }
        const bool newer = feed_take(feed, &session.panel, error);
        const bool resized = screen_measure(screen);
        done = *error || (sources[KEYS].revents && key_quits());
        if (!done && (newer || resized || !screen->shown) && !screen_is_in_background(screen)) {
            draw(&session);
        }
    }
    restore(&session);
    g_clear_pointer(&session.panel, panel_free);
    close(sources[SIGNALS].fd);
    return !*error;
}
