/* The bytes of a trace. They are read, never mapped: the file may shrink at any moment. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Enough for a text format whose telling lines follow a long command line. */
enum { INPUT_HEAD_SIZE = 64 * 1024 };

struct input {
    char *name; /* for messages */
    uint8_t head[INPUT_HEAD_SIZE];
    size_t head_size;
    uint64_t size; /* when it was made seekable; what is appended later is not read */
    int failure;   /* the errno of a read that failed, or 0 */
    int descriptor;
};

/* Reads the head. `path` may be "-". */
struct input *input_open(const char *path, GError **error);
void input_free(struct input *input);

/* Copies anything but a plain file to a temporary one. */
bool input_make_seekable(struct input *input, GError **error);

/* Returns how many bytes there were. */
size_t input_read(struct input *input, uint64_t offset, void *out, size_t size);
