/* The lines of a text file, without a byte-order mark or their ends, be those LF or CRLF. */
#pragma once

#include "model/trace.h"
#include "read/input.h"

enum { LINE_LIMIT = 1 << 20 };

struct lines {
    struct input *input;
    char *buffer;
    size_t next;     /* in the buffer */
    size_t end;      /* likewise */
    uint64_t offset; /* of that end in the file */
    uint64_t number; /* of the line last read, from 1 */
    bool unended;    /* that line may be cut short */
    bool too_long;   /* reading stopped at a line past the limit */
};

void lines_init(struct lines *lines, struct input *input);
void lines_clear(struct lines *lines);

/* The line may be changed, and lasts until the next call. NULL at the end. A NUL in it is read as
   an invalid byte. */
char *lines_next(struct lines *lines);

/* Fails if anything but the end of the file stopped the reading. */
bool lines_check(const struct lines *lines, GError **error);

/* Says that the reading stopped at the last line, which belongs to a second run. */
void lines_warn_of_another_run(const struct lines *lines, struct trace *trace);

/* How many bytes at the start are a byte-order mark. */
size_t lines_mark_size(const void *head, size_t size);

/* Reads a whole string of digits. */
bool lines_parse_count(const char *digits, size_t length, uint64_t *count);
