#include "cli/top/capture.h"

#include "base/error.h"
#include "base/spool.h"
#include "present/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { STEP_BYTES = 64 * 1024, TAIL_BYTES = 16 * 1024, SPOOL_LIMIT = 64 << 20 };

bool capture_open(struct capture *capture, const struct screen *screen, GError **error) {
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    *capture = (struct capture){.writing_end = -1, .spool = -1, .tail = g_string_new(NULL)};
    struct termios modes;
    if ((capture->reading_end = posix_openpt(flags)) < 0 || unlockpt(capture->reading_end) != 0 ||
        (capture->writing_end = open(ptsname(capture->reading_end), flags)) < 0 ||
        (capture->spool = temporary_file_open()) < 0 ||
        tcgetattr(screen->descriptor, &modes) != 0) {
        fail(error, "there is nowhere to keep the program's output: %s", g_strerror(errno));
        capture_close(capture);
        return false;
    }
    /* The real terminal will translate its newlines. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(capture->writing_end, TCSANOW, &modes);
    capture_copy_size(capture, screen);
    return true;
}

void capture_close(struct capture *capture) {
    const int descriptors[] = {capture->reading_end, capture->writing_end, capture->spool};
    for (size_t index = 0; index < G_N_ELEMENTS(descriptors); index++) {
        if (descriptors[index] >= 0) {
            close(descriptors[index]);
        }
    }
    g_string_free(capture->tail, true);
}

void capture_copy_size(const struct capture *capture, const struct screen *screen) {
    const struct winsize size = {.ws_row = (unsigned short)screen->height,
                                 .ws_col = (unsigned short)screen->width};
    ioctl(capture->reading_end, TIOCSWINSZ, &size);
}

void capture_release(struct capture *capture, struct screen *screen) {
    screen_hide(screen);
    char bytes[STEP_BYTES];
    ssize_t count = 0;
    for (off_t done = 0; done < capture->spooled; done += count) {
        count =
            pread(capture->spool, bytes, (size_t)MIN(capture->spooled - done, STEP_BYTES), done);
        if (count <= 0) {
            break;
        }
        screen_write(screen, bytes, (size_t)count);
    }
    capture->spooled = 0;
}

bool capture_read(struct capture *capture, struct screen *screen) {
    char bytes[STEP_BYTES];
    const ssize_t count = read(capture->reading_end, bytes, sizeof bytes);
    if (count <= 0) {
        return false;
    }
    g_string_append_len(capture->tail, bytes, count);
    if (capture->tail->len > 2 * (gsize)TAIL_BYTES) {
        g_string_erase(capture->tail, 0, (gssize)capture->tail->len - TAIL_BYTES);
    }
    if (screen->shown && capture->spooled < SPOOL_LIMIT &&
        pwrite(capture->spool, bytes, (size_t)count, capture->spooled) == count) {
        capture->spooled += count;
        return true;
    }
    capture->overflowed |= screen->shown;
    capture_release(capture, screen);
    screen_write(screen, bytes, (size_t)count);
    return true;
}

/* Leaves out colours and the like, and what a carriage return would have written over. */
static char *plain_line(const char *start, const char *end) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *next = start; next < end; next++) {
        if (*next == '\033' && next + 1 < end && next[1] == '[') {
            for (next += 2; next + 1 < end && *next < '@';) {
                next++;
            }
        } else if (*next == '\r') {
            g_string_truncate(line, next + 1 < end ? 0 : line->len);
        } else {
            g_string_append_c(line, *next && *next != '\t' ? *next : ' ');
        }
    }
    return escape_string(line->str, ESCAPE_BARE);
}

void capture_add_tail(const struct capture *capture, int count, GPtrArray *lines) {
    const int first = (int)lines->len;
    const char *all = capture->tail->str;
    for (const char *end = all + capture->tail->len; end && count > 0; count--) {
        const char *newline = memrchr(all, '\n', (size_t)(end - all));
        g_ptr_array_insert(lines, first, plain_line(newline ? newline + 1 : all, end));
        end = newline;
    }
}
