/* Steps through the events in stretches of an eventlog. */
#pragma once

#include "read/ghc/eventlog/events.h"
#include "read/ghc/eventlog/payload.h"
#include "read/input.h"

enum {
    EVENT_HEAD_SIZE = 10, /* its id and time */
    SIZE_VARIES = 0xffff,
};

/* What the file's header says of an id. */
struct shape {
    uint16_t size; /* of the payload */
    uint8_t topic; /* 0 if the id is not declared */
};

struct event {
    uint16_t id;
    uint64_t time_ns;
    struct payload payload; /* lasts until the cursor is next used */
};

/* Whole events of one capability. */
struct extent {
    uint64_t start;
    uint64_t end;
    uint8_t topics;
    bool after_gap; /* damage took events of the capability from before it */
};

struct cursor {
    struct input *input;
    const struct shape *shapes; /* by id */
    uint8_t *buffer;
    size_t capacity;
    const uint8_t *next;
    const uint8_t *end;
    uint64_t offset; /* of `end` in the file */
    uint64_t limit;  /* where to stop in the file */

    const GArray *extents;
    guint next_extent;
    unsigned topics;
    bool gap;    /* one was crossed; for the caller to clear */
    bool failed; /* an extent is no longer what it was */
};

/* `extents` is for cursor_next, and may otherwise be NULL. */
void cursor_init(struct cursor *cursor, struct input *input, const struct shape *shapes,
                 const GArray *extents, unsigned topics);
void cursor_clear(struct cursor *cursor);
void cursor_seek(struct cursor *cursor, uint64_t offset, uint64_t limit);

/* Reads on, and says whether there are now `size` bytes at `next`. */
bool cursor_fill(struct cursor *cursor, size_t size);
bool cursor_next_extent(struct cursor *cursor);

static inline uint64_t cursor_position(const struct cursor *cursor) {
    return cursor->offset - (uint64_t)(cursor->end - cursor->next);
}

static inline bool cursor_has(struct cursor *cursor, size_t size) {
    return G_LIKELY((size_t)(cursor->end - cursor->next) >= size) || cursor_fill(cursor, size);
}

/* Stays where it is unless a whole event of a declared id is there. */
G_ALWAYS_INLINE static inline bool cursor_step(struct cursor *cursor, struct event *event) {
    if (!cursor_has(cursor, EVENT_HEAD_SIZE)) {
        return false;
    }
    event->id = (uint16_t)big_endian(cursor->next, 2);
    const struct shape shape = cursor->shapes[event->id];
    size_t head = EVENT_HEAD_SIZE;
    size_t size = shape.size;
    if (size == SIZE_VARIES) {
        head += 2;
        size = cursor_has(cursor, head) ? big_endian(cursor->next + EVENT_HEAD_SIZE, 2) : 0;
    }
    if (!shape.topic || !cursor_has(cursor, head + size)) {
        return false;
    }
    event->time_ns = big_endian(cursor->next + 2, 8);
    event->payload = (struct payload){cursor->next + head, size, false};
    cursor->next += head + size;
    return true;
}

/* The next event of the cursor's topics in its extents. */
static inline bool cursor_next(struct cursor *cursor, struct event *event) {
    do {
        while (cursor_step(cursor, event)) {
            if (cursor->shapes[event->id].topic & cursor->topics) {
                return true;
            }
        }
    } while (cursor_next_extent(cursor));
    return false;
}
