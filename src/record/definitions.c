#include "record/definitions.h"

#include "record/clock.h"
#include "record/output.h"
#include "record/streams.h"

/* Flight mode promises a bounded file, and never overwrites definitions. */
#define FLIGHT_WORD_LIMIT ((64u << 20) / sizeof(uint64_t))

static struct stream definitions_stream;

void tmk_define(const struct draft *draft) {
    if (!tmk_session.running || !tmk_session.opened || tmk_output_sink() == SINK_NONE) {
        return;
    }
    const bool full = tmk_session.settings.flight && tmk_definitions_buffer() &&
                      definitions_stream.position > FLIGHT_WORD_LIMIT;
    if (full || !tmk_stream_make_room(&definitions_stream, header_words(draft->header), true)) {
        tmk_status_lose(1);
        return;
    }
    draft_publish(draft, &definitions_stream.shared, clock_ticks());
}

struct buffer *tmk_definitions_buffer(void) {
    return definitions_stream.generation == tmk_session.generation ? definitions_stream.buffer
                                                                   : NULL;
}

void tmk_definitions_forked(void) { definitions_stream = (struct stream){0}; }
