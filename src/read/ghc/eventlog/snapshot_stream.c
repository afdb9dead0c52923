/* A stream apart, since a biographical profile is written at exit with the times of long before. */
#include "read/ghc/eventlog/stream.h"

#include "read/ghc/eventlog/sites.h"

struct snapshots {
    struct stream stream;
    bool begun; /* the event that begins the next census has been read */
    uint64_t next_ns;
};

static bool note_beginning(struct snapshots *snapshots, struct event *event) {
    if (event->id == HEAP_BIO_PROF_SAMPLE_BEGIN) {
        payload_take(&event->payload, 8);
        const uint64_t census_ns = payload_number(&event->payload, 8);
        const struct eventlog *log = snapshots->stream.log;
        snapshots->next_ns = MIN(census_ns, log->origin_ns + log->trace->duration_ns);
    } else if (event->id == HEAP_PROF_SAMPLE_BEGIN) {
        snapshots->next_ns = event->time_ns;
    } else {
        return false;
    }
    return snapshots->begun = true;
}

/* Reads up to the next beginning, and says whether the census is known to be whole. */
static bool read_census(struct snapshots *snapshots) {
    struct stream *stream = &snapshots->stream;
    bool ended = false;
    bool spoilt = false;
    snapshots->begun = stream->cursor.gap = false;
    for (struct event event; cursor_next(&stream->cursor, &event);) {
        spoilt |= stream->cursor.gap && !ended;
        if (note_beginning(snapshots, &event)) {
            return !spoilt;
        }
        ended |= event.id == HEAP_PROF_SAMPLE_END;
        if (event.id != HEAP_PROF_SAMPLE_END && !stream->cursor.gap) {
            const uint32_t site = ghc_sites_find(stream->log, &event);
            payload_take(&event.payload, 1);
            census_add(&stream->log->census, site, payload_number(&event.payload, 8));
        }
    }
    return !spoilt && (ended || stream->log->trace->complete);
}

static bool advance(struct stream *stream) {
    struct snapshots *snapshots = (struct snapshots *)stream;
    while (snapshots->begun) {
        stream->time_ns = snapshots->next_ns;
        census_begin(&stream->log->census);
        if (read_census(snapshots)) {
            return true;
        }
    }
    return false;
}

static void emit(struct stream *stream, struct batch *batch) {
    const struct census *census = &stream->log->census;
    census_values(census, batch_add(batch, census->type, ROLE_SNAPSHOT, stream->thread));
    batch->rows = g_array_ref(census->rows);
    batch->full = true;
}

struct stream *ghc_snapshot_stream(struct stream base) {
    struct snapshots *snapshots = g_new0(struct snapshots, 1);
    base.advance = advance;
    base.emit = emit;
    cursor_init(&base.cursor, base.log->input, base.log->shapes, base.log->profile_extents,
                TOPIC_CENSUS);
    snapshots->stream = base;
    read_census(snapshots); /* samples before the first beginning are in no census */
    return &snapshots->stream;
}
