/* The bytes of a trace. They are read, never mapped: the file may shrink at any moment. Readers see
 * compressed input as it was before. */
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
    char *flaw; /* a sentence, if compressed data is cut short or damaged; or NULL */
    struct expansion *expansion; /* NULL for input that is not compressed */
};

/* Reads the head. `path` may be "-". */
struct input *input_open(const char *path, GError **error);
void input_free(struct input *input);

/* Copies anything but a plain, uncompressed file to a temporary one. */
bool input_make_seekable(struct input *input, GError **error);

/* Returns how many bytes there were. */
size_t input_read(struct input *input, uint64_t offset, void *out, size_t size);
