#include "read/ghc/eventlog/stream.h"

#include "read/ghc/eventlog/types.h"

struct events {
    struct stream stream;
    struct event event;
};

static bool advance(struct stream *stream) {
    struct event *event = &((struct events *)stream)->event;
    while (cursor_next(&stream->cursor, event)) {
        if (event->id != GC_START && event->id != GC_END) {
            stream->time_ns = event->time_ns;
            return true;
        }
    }
    return false;
}

static void emit(struct stream *stream, struct batch *batch) {
    const struct event *event = &((struct events *)stream)->event;
    struct eventlog *log = stream->log;
    /* A capability's gaps are for its collector's stream to tell. */
    if (stream->cursor.gap && trace_thread(log->trace, stream->thread)->id == NO_CAPABILITY) {
        timeline_gap(stream->timeline, batch, stream->thread);
        stream->cursor.gap = false;
    }
    if (!log->options.only_count_events) {
        ghc_types_add_event(log, batch, event, stream->thread);
    }
    if (log->shapes[event->id].topic == TOPIC_STEP) {
        timeline_step(stream->timeline, batch, stream->thread, event);
    }
}

struct stream *ghc_event_stream(struct stream base) {
    struct events *events = g_new0(struct events, 1);
    base.advance = advance;
    base.emit = emit;
    cursor_init(&base.cursor, base.log->input, base.log->shapes,
                capability_at(base.log, base.thread)->extents,
                base.log->options.only_count_events ? TOPIC_STEP : TOPIC_ANY);
    events->stream = base;
    return &events->stream;
}
