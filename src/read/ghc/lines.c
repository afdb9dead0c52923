#include "read/ghc/lines.h"

#include "base/error.h"

#include <inttypes.h>

enum { READ_STEP = 64 * 1024 };

void lines_init(struct lines *lines, struct input *input) {
    *lines = (struct lines){
        .input = input,
        .buffer = g_malloc(LINE_LIMIT + READ_STEP + 1),
        .offset = lines_mark_size(input->head, input->head_size),
    };
}

void lines_clear(struct lines *lines) { g_free(lines->buffer); }

static bool read_more(struct lines *lines) {
    lines->end -= lines->next;
    memmove(lines->buffer, lines->buffer + lines->next, lines->end);
    lines->next = 0;
    const size_t count =
        input_read(lines->input, lines->offset, lines->buffer + lines->end, READ_STEP);
    lines->offset += count;
    lines->end += count;
    return count > 0;
}

char *lines_next(struct lines *lines) {
    char *end = NULL;
    do {
        end = memchr(lines->buffer + lines->next, '\n', lines->end - lines->next);
    } while (!end && lines->end - lines->next <= LINE_LIMIT && read_more(lines));
    char *line = lines->buffer + lines->next;
    size_t length = end ? (size_t)(end - line) : lines->end - lines->next;
    lines->too_long = length > LINE_LIMIT;
    if (lines->too_long || (!end && !length)) {
        return NULL;
    }
    lines->number++;
    lines->unended = !end;
    lines->next += length + !lines->unended;
    while (length && line[length - 1] == '\r') {
        length--;
    }
    for (char *nul = line; (nul = memchr(nul, 0, (size_t)(line + length - nul)));) {
        *nul = '\xff';
    }
    line[length] = 0;
    return line;
}

bool lines_check(const struct lines *lines, GError **error) {
    const struct input *input = lines->input;
    if (input->failure) {
        return fail(error, "cannot read %s: %s", input->name, g_strerror(input->failure));
    }
    return !lines->too_long || fail(error, "line %" PRIu64 " of %s is past the limit of %d bytes",
                                    lines->number + 1, input->name, LINE_LIMIT);
}

void lines_warn_of_another_run(const struct lines *lines, struct trace *trace) {
    trace_warn(trace,
               "The file holds more than one run, and only the first was read. Line %" PRIu64
               " belongs to the second.",
               lines->number);
}

size_t lines_mark_size(const void *head, size_t size) {
    return size >= 3 && memcmp(head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool lines_parse_count(const char *digits, size_t length, uint64_t *count) {
    *count = 0;
    for (size_t index = 0; index < length; index++) {
        if (!g_ascii_isdigit(digits[index]) || __builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, digits[index] - '0', count)) {
            return false;
        }
    }
    return length > 0 && *count != UINT64_MAX;
}
