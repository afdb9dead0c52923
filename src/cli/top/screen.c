#include "cli/top/screen.h"

#include "present/layout.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24 };

/* Goes out in one write. It is global because tputs gives its callback no context. */
static GString *pending;

static int put_byte(int byte) {
    g_string_append_c(pending, (char)byte);
    return byte;
}

static void put(const char *capability) {
    if (capability) {
        tputs(capability, 1, put_byte);
    }
}

void screen_write(const struct screen *screen, const char *bytes, size_t size) {
    while (size) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(screen->descriptor, bytes, size));
        if (count >= 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (errno != EAGAIN ||
                   poll(&(struct pollfd){screen->descriptor, POLLOUT, 0}, 1, -1) < 0) {
            return;
        }
    }
}

static void send_pending(const struct screen *screen) {
    screen_write(screen, pending->str, pending->len);
    g_string_truncate(pending, 0);
}

bool screen_open(struct screen *screen, int descriptor) {
    *screen = (struct screen){.descriptor = descriptor};
    int failure = 0;
    if (!isatty(descriptor) || setupterm(NULL, descriptor, &failure) != OK || !cursor_address ||
        !clr_eol) {
        return false;
    }
    pending = g_string_new(NULL);
    screen_measure(screen);
    return true;
}

bool screen_is_in_background(const struct screen *screen) {
    const pid_t group = tcgetpgrp(screen->descriptor);
    return group > 0 && group != getpgrp();
}

bool screen_measure(struct screen *screen) {
    struct winsize size = {0};
    ioctl(screen->descriptor, TIOCGWINSZ, &size);
    const struct screen before = *screen;
    screen->width = size.ws_col ? size.ws_col : USUAL_WIDTH;
    screen->height = size.ws_row ? size.ws_row : USUAL_HEIGHT;
    return screen->width != before.width || screen->height != before.height;
}

/* Returns its width. On the last row, a full line would scroll some terminals. */
static int put_row(const struct screen *screen, int row, const char *text) {
    int width = 0;
    const char *end = layout_fit(text, screen->width - (row + 1 == screen->height), &width);
    put(tiparm(cursor_address, row, 0));
    g_string_append_len(pending, text, end - text);
    put(width < screen->width ? clr_eol : NULL);
    return width;
}

void screen_draw(struct screen *screen, const GPtrArray *texts, enum screen_cursor cursor) {
    if (!screen->shown) {
        screen->shown = true;
        put(enter_ca_mode);
        put(cursor == CURSOR_HIDDEN ? cursor_invisible : NULL);
    }
    const bool keeps = cursor == CURSOR_KEPT && save_cursor && restore_cursor;
    const int count = MIN((int)texts->len, screen->height);
    int width = 0;
    put(keeps ? save_cursor : NULL);
    for (int row = 0; row < count - keeps; row++) {
        width = put_row(screen, row, texts->pdata[row]);
    }
    for (int row = count; row < screen->height && !keeps; row++) {
        put_row(screen, row, "");
    }
    put(keeps ? restore_cursor
              : tiparm(cursor_address, MAX(count - 1, 0), MIN(width, screen->width - 1)));
    send_pending(screen);
}

void screen_hide(struct screen *screen) {
    if (screen->shown) {
        screen->shown = false;
        put_row(screen, screen->height - 1, "");
        put(cursor_normal);
        put(exit_ca_mode);
        send_pending(screen);
    }
}
