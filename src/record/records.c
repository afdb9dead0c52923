#include "record/records.h"

#include "record/clock.h"
#include "record/names.h"
#include "record/output.h"
#include "record/threads.h"
#include "record/types.h"
#include "record/writer.h"

#define THREAD_RECORD_WORDS 3

static struct draft thread_record(void) {
    return (struct draft){record_header(RECORD_THREAD, VARIANT_TIMED, 1), &tmk_self.identity, NULL};
}

static void count_loss(const struct draft *draft) {
    if (LOAD(tmk_session.running) && counts_as_event(draft->header)) {
        tmk_status_lose(1);
    }
}

static void put_locked(enum lane lane, const struct draft *draft) {
    if (!tmk_session_open()) {
        return;
    }
    struct slot *slot = tmk_thread_slot();
    struct stream *stream = slot ? tmk_thread_stream(slot, lane) : NULL;
    if (!stream ||
        !tmk_stream_make_room(stream, THREAD_RECORD_WORDS + header_words(draft->header), false)) {
        count_loss(draft);
        return;
    }
    tmk_names_announce_thread();
    if (clock_ticks() >= tmk_session.clock_due) {
        tmk_status_refresh_clock();
    }
    /* The last record of a guarded stream may be long past, so it cannot date an untimed one. */
    if (stream->thread != tmk_self.identity ||
        (stream == slot->lanes[lane].guarded && !header_is_timed(draft->header))) {
        const struct draft owner = thread_record();
        tmk_stream_take_(&stream->shared);
        draft_publish(&owner, &stream->shared, clock_ticks());
        stream->thread = tmk_self.identity;
    }
    tmk_stream_take_(&stream->shared);
    draft_publish(draft, &stream->shared, clock_ticks());
}

void tmk_finish(struct section *section) {
    tmk_writer_keep_up();
    if (section->work_began_ns && !tmk_self.overhead_began_ns && tmk_session.running &&
        tmk_session.opened) {
        const uint64_t spent = tmk_os_nanoseconds(CLOCK_MONOTONIC) - section->work_began_ns;
        put_locked(LANE_EVENTS,
                   &(struct draft){record_header(RECORD_OVERHEAD, VARIANT_TIMED, 1), &spent, NULL});
    }
    tmk_leave(section);
}

__attribute__((noinline)) static void put_in_section(enum lane lane, const struct draft *draft) {
    struct section section;
    if (LOAD(tmk_session.running) && tmk_enter(&section)) {
        put_locked(lane, draft);
        tmk_finish(&section);
    } else {
        count_loss(draft);
    }
}

static inline __attribute__((always_inline)) void put(enum lane lane, const struct draft *draft) {
    struct stream *stream = tmk_self.slot ? tmk_self.slot->lanes[lane].usual : NULL;
    if (stream && tmk_stream_take_(&stream->shared)) {
        const uint64_t ticks = header_is_timed(draft->header) ? clock_ticks() : 0;
        if (stream_has_room(stream, header_words(draft->header)) &&
            ticks < LOAD(tmk_session.clock_due)) {
            draft_publish(draft, &stream->shared, ticks);
            return;
        }
        tmk_stream_leave_(&stream->shared);
    }
    put_in_section(lane, draft);
}

static void put_in_lane(enum lane lane, const struct draft *draft) { put(lane, draft); }

/* Readers merge a thread's lanes by time. So a record in another lane is made strictly later than
   those before it, and a timed record dates the untimed ones after it. */
void tmk_record(enum lane lane, const struct draft *draft) {
    if (lane == LANE_EVENTS || !LOAD(tmk_session.settings.flight)) {
        put(LANE_EVENTS, draft);
        return;
    }
    for (const uint64_t before = clock_ticks(); clock_ticks() == before;) {
    }
    put_in_lane(lane, draft);
    const struct draft dater = thread_record();
    put_in_lane(LANE_EVENTS, &dater);
}

void tmk_record_the_time(void) {
    if (tmk_session.opened) {
        const struct draft dater = thread_record();
        put_locked(LANE_EVENTS, &dater);
    }
}

void tmk_emit_slowly_(uint32_t header, const uint64_t *fields) {
    put_in_lane(LANE_EVENTS, &(struct draft){header, fields, NULL});
}

void tmk_emit_with_strings_(uint32_t header, const struct tmk_value_ *values) {
    const struct type *type = tmk_type_numbered(header_number(header));
    uint64_t fields[FIELD_LIMIT];
    const char *texts[FIELD_LIMIT];
    size_t tail_bytes = 0;
    for (uint32_t field = 0; field < type->field_count; field++) {
        texts[field] = values[field].text;
        fields[field] = values[field].word;
        if (type->string_fields >> field & 1) {
            fields[field] = string_word(texts[field], fields[field]);
            tail_bytes += (uint32_t)fields[field];
        }
    }
    tmk_record(type->lane, &(struct draft){header_with_tail(header, tail_bytes), fields, texts});
}

void tmk_phase_step_(uint32_t header) {
    static const uint64_t no_fields[1];
    if (LOAD(tmk_session.settings.flight)) {
        tmk_record(tmk_type_numbered(header_number(header))->lane,
                   &(struct draft){header, no_fields, NULL});
    } else {
        put(LANE_EVENTS, &(struct draft){header, no_fields, NULL});
    }
}

void tmk_overhead_begin(void) {
    tmk_self.overhead_began_ns =
        LOAD(tmk_session.running) ? tmk_os_nanoseconds(CLOCK_MONOTONIC) : 0;
}

void tmk_overhead_end(void) {
    const uint64_t began = tmk_self.overhead_began_ns;
    tmk_self.overhead_began_ns = 0;
    if (began && LOAD(tmk_session.running)) {
        const uint64_t spent = tmk_os_nanoseconds(CLOCK_MONOTONIC) - began;
        put_in_lane(LANE_EVENTS, &(struct draft){record_header(RECORD_OVERHEAD, VARIANT_TIMED, 1),
                                                 &spent, NULL});
    }
}
