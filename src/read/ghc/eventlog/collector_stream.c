/* GC_START and GC_END carry times from before they were logged, and only what lies between them
   says whether they are a pause. So this stream reads a collection ahead in file order, and sorts
   what it makes of it. */
#include "read/ghc/eventlog/stream.h"

#include "model/figure.h"
#include "read/ghc/eventlog/types.h"

enum {
    QUEUE_SIZE = 16,
    QUEUE_SPARE = 4, /* as many items as one event adds */
};

enum item_form {
    ITEM_EVENT,
    ITEM_WAIT_BEGIN,
    ITEM_WAIT_END,
    ITEM_BEGIN,
    ITEM_END,
    ITEM_ALLOCATED,
    ITEM_COLLECTION,
    ITEM_GAP,
};

struct item {
    uint64_t time_ns;
    enum item_form form;
    uint64_t number; /* an event's id, a pause's generation, or the bytes allocated so far */
};

struct collector {
    struct stream stream;
    struct item queue[QUEUE_SIZE]; /* by time */
    size_t first;
    size_t count;
    struct event event;
    bool event_waits; /* it was read, and belongs to the next filling of the queue */
    bool collected;   /* the queue has the collection of these figures */
    struct collection_figures figures;
    bool requested; /* the last event asked the other capabilities to stop */
    bool started;   /* GC_START has come, and GC_END has not */
    bool paused;    /* and GC_STATS_GHC too */
    uint64_t request_ns;
    uint64_t start_ns;
    uint64_t generation;
    uint64_t allocated_bytes;
};

static void push(struct collector *collector, uint64_t time_ns, enum item_form form,
                 uint64_t number) {
    struct item *item = collector->queue + collector->count++;
    for (; item > collector->queue && item[-1].time_ns > time_ns; item--) {
        item[0] = item[-1];
    }
    *item = (struct item){time_ns, form, number};
}

static void begin_pause(struct collector *collector, uint64_t generation) {
    collector->paused = true;
    collector->generation = generation;
    push(collector, collector->start_ns, ITEM_BEGIN, generation);
}

static uint64_t figure(struct payload *payload, size_t width) {
    const uint64_t number = payload_number(payload, width);
    return payload->ran_out ? FIGURE_UNKNOWN : number;
}

static void add_statistics(struct collector *collector, struct event *event) {
    struct collection_figures *figures = &collector->figures;
    payload_take(&event->payload, 4);
    figures->generation = figure(&event->payload, 2);
    figures->copied = figure(&event->payload, 8);
    figures->slop = figure(&event->payload, 8);
    figures->fragmentation = figure(&event->payload, 8);
    if (collector->started && !collector->paused) {
        begin_pause(collector, figures->generation);
    }
    collector->collected = true;
    push(collector, event->time_ns, ITEM_COLLECTION, 0);
}

static void add_bound(struct collector *collector, const struct event *event) {
    struct eventlog *log = collector->stream.log;
    if (!log->options.only_count_events) {
        push(collector, event->time_ns, ITEM_EVENT, event->id);
    }
    if (collector->paused && event->id == GC_END) {
        const uint64_t end_ns = MAX(event->time_ns, collector->start_ns);
        push(collector, end_ns, ITEM_END, collector->generation);
        log->waits.paused_ns = saturating_add(log->waits.paused_ns, end_ns - collector->start_ns);
    } else if (collector->paused) {
        push(collector, event->time_ns, ITEM_GAP, 0);
    }
    collector->paused = false;
    collector->started = event->id == GC_START;
    collector->start_ns = event->time_ns;
    /* The oldest logs do not say which capability led. */
    if (collector->started && !log->shapes[GC_STATS_GHC].topic) {
        begin_pause(collector, FIGURE_UNKNOWN);
    }
}

/* A wait begins only once its end is known, so a cut or a gap leaves none open. */
static void add_wait(struct collector *collector, uint64_t end_ns) {
    struct eventlog *log = collector->stream.log;
    const uint64_t begin_ns = MIN(collector->request_ns, end_ns);
    /* The oldest logs' pauses start with the first capability to stop, and so overlap the wait. */
    if (log->shapes[GC_STATS_GHC].topic) {
        push(collector, begin_ns, ITEM_WAIT_BEGIN, 0);
        push(collector, end_ns, ITEM_WAIT_END, 0);
        waits_add(&log->waits, end_ns - begin_ns);
    }
}

static void add_event(struct collector *collector, struct event *event) {
    const uint64_t bytes = heap_figure(&event->payload);
    if (collector->stream.cursor.gap) {
        collector->stream.cursor.gap = collector->started = collector->paused = false;
        push(collector, event->time_ns, ITEM_GAP, 0);
    } else if (collector->requested && event->id == GC_START && !collector->started) {
        add_wait(collector, event->time_ns);
    }
    collector->requested = false;
    switch (event->id) {
    case REQUEST_SEQ_GC:
    case REQUEST_PAR_GC:
        collector->requested = true;
        collector->request_ns = event->time_ns;
        break;
    case GC_STATS_GHC:
        add_statistics(collector, event);
        break;
    case HEAP_ALLOCATED:
        if (bytes != FIGURE_UNKNOWN) {
            push(collector, event->time_ns, ITEM_ALLOCATED, bytes);
        }
        break;
    case HEAP_SIZE:
        collector->figures.heap = bytes;
        break;
    case HEAP_LIVE:
        collector->figures.live = bytes;
        break;
    case BLOCKS_SIZE:
        collector->figures.blocks = bytes;
        break;
    default:
        add_bound(collector, event);
    }
}

/* The sizes of the heap come before or after a collection's end, as the version has it. */
static bool starts_another(const struct collector *collector, uint16_t id) {
    return collector->count &&
           (id == GC_START || (id == GC_STATS_GHC && collector->collected) ||
            (id == HEAP_ALLOCATED && !collector->started) || collector->stream.cursor.gap ||
            collector->count > QUEUE_SIZE - QUEUE_SPARE);
}

static void fill(struct collector *collector) {
    collector->first = collector->count = 0;
    collector->collected = false;
    collector->figures.heap = collector->figures.live = collector->figures.blocks = FIGURE_UNKNOWN;
    while (collector->event_waits || cursor_next(&collector->stream.cursor, &collector->event)) {
        collector->event_waits = starts_another(collector, collector->event.id);
        if (collector->event_waits) {
            return;
        }
        add_event(collector, &collector->event);
    }
}

static bool advance(struct stream *stream) {
    struct collector *collector = (struct collector *)stream;
    if (++collector->first >= collector->count) {
        fill(collector);
    }
    stream->time_ns = collector->queue[collector->first].time_ns;
    return collector->count > 0;
}

static void emit(struct stream *stream, struct batch *batch) {
    struct collector *collector = (struct collector *)stream;
    const struct item *item = &collector->queue[collector->first];
    switch (item->form) {
    case ITEM_EVENT:
        ghc_types_add_event(stream->log, batch, &(struct event){.id = (uint16_t)item->number},
                            stream->thread);
        break;
    case ITEM_WAIT_BEGIN:
    case ITEM_WAIT_END:
        timeline_wait(stream->timeline, batch, stream->thread,
                      item->form == ITEM_WAIT_BEGIN ? ROLE_BEGIN : ROLE_END);
        break;
    case ITEM_BEGIN:
    case ITEM_END:
        timeline_pause(stream->timeline, batch, stream->thread,
                       item->form == ITEM_BEGIN ? ROLE_BEGIN : ROLE_END, item->number);
        break;
    case ITEM_ALLOCATED:
        timeline_allocate(stream->timeline, collector->allocated_bytes, item->number);
        collector->allocated_bytes = item->number;
        break;
    case ITEM_COLLECTION:
        timeline_collect(stream->timeline, batch, stream->thread, &collector->figures);
        break;
    case ITEM_GAP:
        timeline_gap(stream->timeline, batch, stream->thread);
        break;
    }
}

struct stream *ghc_collector_stream(struct stream base) {
    struct collector *collector = g_new0(struct collector, 1);
    base.advance = advance;
    base.emit = emit;
    cursor_init(&base.cursor, base.log->input, base.log->shapes,
                capability_at(base.log, base.thread)->extents, TOPIC_COLLECTOR);
    collector->stream = base;
    collector->allocated_bytes =
        inherited_part(base.log, capability_at(base.log, base.thread)->allocated_bytes);
    return &collector->stream;
}
