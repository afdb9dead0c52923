/* Stands in for the terminal as a program's output, and keeps what it writes while the screen is
   covered. It is a terminal itself, so the program buffers and colours its output as usual. */
#pragma once

#include "cli/top/screen.h"

struct capture {
    int reading_end;
    int writing_end; /* the program's */
    int spool;       /* a temporary file */
    off_t spooled;
    bool overflowed; /* the spool takes no more, so the screen must stay uncovered */
    GString *tail;
};

bool capture_open(struct capture *capture, const struct screen *screen, GError **error);
void capture_close(struct capture *capture);
void capture_copy_size(const struct capture *capture, const struct screen *screen);

/* Takes some output: to the spool while the screen is shown, and otherwise to the terminal. Returns
   false once nobody can write any more. */
bool capture_read(struct capture *capture, struct screen *screen);

/* Hides the screen, and writes out all that was kept. */
void capture_release(struct capture *capture, struct screen *screen);

/* Adds `count` lines that are safe to draw: the last ones written, of which the last is unended. */
void capture_add_tail(const struct capture *capture, int count, GPtrArray *lines);
