/* Draws lines on a terminal's second screen. It uses only the terminfo level of ncurses, because
   the upper level changes the terminal's modes, which a program under `run --top` may be using. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct screen {
    int descriptor;
    bool shown;
    int width;
    int height;
};

/* False if it is no terminal, or one that cannot place its cursor. */
bool screen_open(struct screen *screen, int descriptor);

/* Whether another job has the terminal. */
bool screen_is_in_background(const struct screen *screen);

/* Takes its present size, and says whether that is new. */
bool screen_measure(struct screen *screen);

enum screen_cursor {
    CURSOR_HIDDEN,
    CURSOR_AT_END, /* of the last line */
    CURSOR_KEPT,   /* the last line is left as it is too, with what has been typed on it */
};

/* The lines hold no control characters. Those that are too long are cut. */
void screen_draw(struct screen *screen, const GPtrArray *texts, enum screen_cursor cursor);

/* Brings back what the terminal showed before. The next drawing covers it again. */
void screen_hide(struct screen *screen);

/* Writes bytes as they are. */
void screen_write(const struct screen *screen, const char *bytes, size_t size);
