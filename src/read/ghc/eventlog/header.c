#include "read/ghc/eventlog/header.h"

#include "base/error.h"

#include <inttypes.h>

enum { DESCRIPTION_LIMIT = 65536, MARKER_SIZE = 14 };

static bool skip(struct cursor *cursor, const char *tag, size_t size) {
    const bool found = cursor_has(cursor, size) && memcmp(cursor->next, tag, size) == 0;
    cursor->next += found ? size : 0;
    return found;
}

static bool need(struct cursor *cursor, size_t size, GError **error) {
    const struct input *input = cursor->input;
    if (cursor_has(cursor, size)) {
        return true;
    }
    return input->failure
               ? fail(error, "cannot read %s: %s", input->name, g_strerror(input->failure))
               : fail(error, "%s is a GHC eventlog that ends inside its header", input->name);
}

static bool fail_as_damaged(const struct cursor *cursor, GError **error) {
    return fail(error, "%s is a GHC eventlog whose header is damaged at byte %" PRIu64,
                cursor->input->name, cursor_position(cursor));
}

static bool expect(struct cursor *cursor, const char *tag, size_t size, GError **error) {
    return need(cursor, size, error) && (skip(cursor, tag, size) || fail_as_damaged(cursor, error));
}

static bool skip_description(struct cursor *cursor, GError **error) {
    if (!need(cursor, 4, error)) {
        return false;
    }
    const uint64_t length = big_endian(cursor->next, 4);
    if (length > DESCRIPTION_LIMIT) {
        return fail(error, "%s describes an event in more than the limit of %d bytes",
                    cursor->input->name, DESCRIPTION_LIMIT);
    }
    if (!need(cursor, 4 + length, error)) {
        return false;
    }
    cursor->next += 4 + length;
    return true;
}

static bool read_type(struct cursor *cursor, struct shape *shapes, GError **error) {
    if (!need(cursor, 4, error)) {
        return false;
    }
    const uint16_t id = (uint16_t)big_endian(cursor->next, 2);
    const uint16_t size = (uint16_t)big_endian(cursor->next + 2, 2);
    if (id == END_OF_DATA || (shapes[id].topic && shapes[id].size != size) ||
        (id == BLOCK_MARKER && size < MARKER_SIZE)) {
        return fail_as_damaged(cursor, error);
    }
    shapes[id] = (struct shape){size, (uint8_t)event_topic(id)};
    cursor->next += 4;
    for (int part = 0; part < 2; part++) {
        if (!skip_description(cursor, error)) {
            return false;
        }
    }
    return expect(cursor, "ete\0", 4, error);
}

bool ghc_header_read(struct cursor *cursor, struct shape *shapes, GError **error) {
    if (!expect(cursor, "hdrbhetb", 8, error)) {
        return false;
    }
    while (skip(cursor, "etb\0", 4)) {
        if (!read_type(cursor, shapes, error)) {
            return false;
        }
    }
    return expect(cursor, "hetehdredatb", 12, error);
}
