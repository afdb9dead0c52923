#include "read/ghc/eventlog/survey.h"

#include "base/error.h"
#include "base/numbering.h"
#include "read/ghc/eventlog/facts.h"
#include "read/ghc/eventlog/header.h"

#include <inttypes.h>

enum {
    CAPABILITY_LIMIT = 4096,
    EXTENT_LIMIT = 4000000,
    ZEROS_SIZE = 24,
};

/* Later than any program has run, and early enough for sums of times not to overflow. */
#define TIME_LIMIT (UINT64_C(1) << 60)

/* A runtime opens its first blocks as it starts. But the clock of a child of forkProcess counts
   from the machine's start. */
#define FORKED_FROM_NS UINT64_C(1000000000)

struct survey {
    struct eventlog *log;
    struct cursor cursor;
    struct ghc_facts *facts;
    GHashTable *capabilities; /* from a number in the file to an index */
    uint64_t extent_count;
    uint16_t owner;     /* of the events at the cursor */
    uint64_t block_end; /* UINT64_MAX outside any block */
    bool closed;        /* the file has the mark that ends the data */
    uint64_t opened_ns; /* the earliest block's time, or UINT64_MAX */
    uint64_t damaged_bytes;
    uint64_t first_damage;
};

/* NO_NUMBER past the limit. */
static uint32_t owner_index(struct survey *survey) {
    struct eventlog *log = survey->log;
    uint32_t index = numbering_find(survey->capabilities, survey->owner);
    if (index != NO_NUMBER || log->capabilities->len > CAPABILITY_LIMIT) {
        return index;
    }
    const struct capability capability = {.extents =
                                              g_array_new(false, false, sizeof(struct extent))};
    g_array_append_val(log->capabilities, capability);
    index = trace_add_thread(log->trace, survey->owner);
    trace_thread(log->trace, index)->name = survey->owner == NO_CAPABILITY
                                                ? g_strdup("runtime")
                                                : g_strdup_printf("cap%u", survey->owner);
    return numbering_set(survey->capabilities, survey->owner, index);
}

/* A hole in a file would otherwise read as threads being created. */
static bool is_hole(struct cursor *cursor) {
    static const uint8_t zeros[ZEROS_SIZE];
    return cursor_has(cursor, ZEROS_SIZE) && memcmp(cursor->next, zeros, ZEROS_SIZE) == 0;
}

/* Whether the cursor is at an event that belongs in the extent being read, if it is whole. */
static inline bool continues(struct survey *survey) {
    struct cursor *cursor = &survey->cursor;
    if (cursor_position(cursor) >= survey->block_end || !cursor_has(cursor, EVENT_HEAD_SIZE)) {
        return false;
    }
    const uint64_t id = big_endian(cursor->next, 2);
    return id != BLOCK_MARKER && survey->log->shapes[id].topic &&
           big_endian(cursor->next + 2, 8) < TIME_LIMIT &&
           (id != CREATE_THREAD || !is_hole(cursor));
}

static bool read_extent(struct survey *survey, GError **error) {
    struct eventlog *log = survey->log;
    const uint32_t index = owner_index(survey);
    if (index == NO_NUMBER) {
        return fail(error, "%s has more than the limit of %d capabilities", log->input->name,
                    CAPABILITY_LIMIT);
    }
    if (++survey->extent_count > EXTENT_LIMIT) {
        return fail(error, "%s has more than the limit of %d blocks", log->input->name,
                    EXTENT_LIMIT);
    }
    struct capability *capability = capability_at(log, index);
    struct extent extent = {.start = cursor_position(&survey->cursor),
                            .after_gap = capability->damaged};
    uint64_t latest_ns = log->trace->duration_ns;
    unsigned topics = 0;
    for (struct event event; continues(survey) && cursor_step(&survey->cursor, &event);) {
        log->counts[event.id]++;
        topics |= log->shapes[event.id].topic;
        latest_ns = MAX(latest_ns, event.time_ns);
        if (ghc_facts_want(event.id) && !ghc_facts_add(survey->facts, capability, event, error)) {
            return false;
        }
    }
    log->trace->duration_ns = latest_ns;
    extent.topics = (uint8_t)topics;
    extent.end = cursor_position(&survey->cursor);
    capability->damaged = false;
    g_array_append_val(capability->extents, extent);
    if (topics & (TOPIC_CENSUS | TOPIC_DEFINITION)) {
        g_array_append_val(log->profile_extents, extent);
    }
    log->trace->bytes_read = extent.end / 2;
    if (log->options.on_progress) {
        log->options.on_progress(log->options.context, log->trace);
    }
    return true;
}

static void enter_block(struct survey *survey, uint64_t start, struct payload marker) {
    survey->block_end = start + payload_number(&marker, 4);
    payload_take(&marker, 8);
    survey->owner = (uint16_t)payload_number(&marker, 2);
}

/* Nothing marks where an event starts, so the rest of the block is lost, or else of the file. */
static void skip_damage(struct survey *survey, uint64_t start) {
    struct eventlog *log = survey->log;
    const uint64_t end = MIN(survey->block_end, log->input->size);
    survey->first_damage = survey->damaged_bytes ? survey->first_damage : start;
    survey->damaged_bytes += end - start;
    const uint32_t index = numbering_find(survey->capabilities, survey->owner);
    if (index != NO_NUMBER) {
        capability_at(log, index)->damaged = true;
    }
    struct cursor *cursor = &survey->cursor;
    if (end <= cursor->offset) {
        cursor->next = cursor->end - (cursor->offset - end);
    } else {
        cursor_seek(cursor, end, log->input->size);
    }
}

static bool read_events(struct survey *survey, GError **error) {
    struct eventlog *log = survey->log;
    struct cursor *cursor = &survey->cursor;
    while (cursor_has(cursor, 2)) {
        const uint64_t start = cursor_position(cursor);
        const uint64_t id = big_endian(cursor->next, 2);
        if (start >= survey->block_end) {
            survey->owner = NO_CAPABILITY;
            survey->block_end = UINT64_MAX;
        }
        struct event event;
        if (id == END_OF_DATA && start + 2 == log->input->size) {
            survey->closed = true;
            break;
        }
        if (continues(survey)) {
            if (!read_extent(survey, error)) {
                return false;
            }
        } else if (id == BLOCK_MARKER && cursor_step(cursor, &event)) {
            enter_block(survey, start, event.payload);
            survey->opened_ns = MIN(survey->opened_ns, event.time_ns);
        } else if (!log->shapes[id].topic ||
                   (id != BLOCK_MARKER && cursor_has(cursor, EVENT_HEAD_SIZE))) {
            skip_damage(survey, start);
        }
        if (cursor_position(cursor) == start) {
            break; /* the file ends inside this event */
        }
    }
    return !log->input->failure ||
           fail(error, "cannot read %s: %s", log->input->name, g_strerror(log->input->failure));
}

static void judge(const struct survey *survey) {
    struct eventlog *log = survey->log;
    if (survey->damaged_bytes) {
        trace_warn(log->trace,
                   "The file is damaged: %" PRIu64 " bytes are left out, from byte %" PRIu64 ".",
                   survey->damaged_bytes, survey->first_damage);
    }
    if (!survey->closed) {
        trace_warn(log->trace,
                   "The eventlog has no end: it is cut short, or its program was killed or is "
                   "still running. Each capability's newest events are missing, so totals are too "
                   "low.");
    }
    log->trace->complete = survey->closed && !survey->damaged_bytes;
}

static void find_origin(const struct survey *survey) {
    struct eventlog *log = survey->log;
    struct trace *trace = log->trace;
    trace->forked = survey->opened_ns >= FORKED_FROM_NS && survey->opened_ns <= trace->duration_ns;
    log->origin_ns = trace->forked ? survey->opened_ns : 0;
    trace->duration_ns -= log->origin_ns;
}

bool ghc_survey(struct eventlog *log, GError **error) {
    g_autoptr(GHashTable) capabilities = numbering_new();
    struct survey survey = {.log = log,
                            .facts = ghc_facts_new(log),
                            .capabilities = capabilities,
                            .owner = NO_CAPABILITY,
                            .block_end = UINT64_MAX,
                            .opened_ns = UINT64_MAX};
    cursor_init(&survey.cursor, log->input, log->shapes, NULL, TOPIC_ANY);
    cursor_seek(&survey.cursor, 0, log->input->size);
    const bool fine =
        ghc_header_read(&survey.cursor, log->shapes, error) && read_events(&survey, error);
    if (fine) {
        judge(&survey);
        find_origin(&survey);
        ghc_facts_finish(survey.facts);
    }
    ghc_facts_free(survey.facts);
    cursor_clear(&survey.cursor);
    return fine;
}
