#include "present/export/tracks.h"

#include "analyse/matcher.h"
#include "model/figure.h"
#include "present/export/fields.h"
#include "present/export/write_behind.h"

#include <errno.h>
#include <inttypes.h>

enum { FIRST_STAND_IN = 10000000 }; /* above every thread id that Linux gives */

struct type_state {
    const struct term *name;
    const struct term *categories[ROLE_RECORDING + 1]; /* a type may have several roles */
    struct field_keys *keys;
    GArray *free_lanes; /* of uint32_t, for a concurrent phase */
    uint64_t *bins;     /* of a counter */
};

struct thread_state {
    struct track_thread shown;
    /* Of struct track_slice, innermost first: those that began at the same time as an open phase,
       and so must wait to begin after it. There is at most one for each level of nesting. */
    GArray *waiting;
};

struct tracks {
    const struct trace *trace;
    struct track_writer *writer;
    struct write_behind *behind; /* NULL once it is finished */
    int failure;                 /* an errno, or 0 */
    bool empty;
    struct terms terms;
    struct fields fields;
    struct matcher *matcher;
    GPtrArray *types;   /* of struct type_state, or NULL */
    GPtrArray *threads; /* of struct thread_state, or NULL */
    GHashTable *tids;
    uint32_t lane_count;
    const struct term *value_key;
};

uint32_t tracks_pid(const struct trace *trace) {
    return trace->pid && trace->pid <= INT32_MAX ? (uint32_t)trace->pid : FIRST_STAND_IN - 1;
}

char *tracks_process_name(const struct trace *trace) {
    return g_utf8_make_valid(trace->program ? trace->program : trace->format, -1);
}

static void write_out(struct tracks *tracks, bool last) {
    struct track_writer *writer = tracks->writer;
    if (writer->seal) {
        writer->seal(writer, last);
    }
    tracks->failure = write_behind_add(tracks->behind, &writer->buffer);
    if (last) {
        tracks->failure = write_behind_finish(g_steal_pointer(&tracks->behind));
    }
}

static inline void write_if_full(struct tracks *tracks) {
    if (G_UNLIKELY(tracks->writer->buffer.used >= BUFFER_FULL)) {
        write_out(tracks, false);
    }
}

static inline void *element_or_null(const GPtrArray *array, uint32_t index) {
    return index < array->len ? array->pdata[index] : NULL;
}

static void *set_element(GPtrArray *array, uint32_t index, void *element) {
    g_ptr_array_set_size(array, (int)MAX(array->len, index + 1));
    return array->pdata[index] = element;
}

static void free_type(void *element) {
    struct type_state *type = element;
    if (type) {
        g_clear_pointer(&type->free_lanes, g_array_unref);
        g_free(type->keys);
        g_free(type->bins);
        g_free(type);
    }
}

static char *category_of(const struct record_type *type, enum role role) {
    switch (role) {
    case ROLE_EVENT:
        return g_strconcat("event,", type->kind, NULL);
    case ROLE_BEGIN:
        return g_strdup(type->phase == PHASE_PAUSE        ? "phase,pause"
                        : type->phase == PHASE_CONCURRENT ? "phase,concurrent"
                                                          : "phase");
    default:
        return g_strdup(role == ROLE_GAUGE     ? "gauge"
                        : role == ROLE_COUNTER ? "counter"
                                               : "tickmark");
    }
}

static struct type_state *add_type(struct tracks *tracks, const struct record_type *type) {
    struct type_state *state = g_new0(struct type_state, 1);
    state->name = terms_find(&tracks->terms, type->name);
    state->keys = field_keys_new(&tracks->terms, type);
    state->bins = g_new0(uint64_t, type->summed_bins);
    if (type->phase == PHASE_CONCURRENT) {
        state->free_lanes = g_array_new(false, false, sizeof(uint32_t));
    }
    return set_element(tracks->types, type->index, state);
}

static struct type_state *add_role(struct tracks *tracks, struct type_state *state,
                                   const struct record_type *type, enum role role) {
    g_autofree char *category = category_of(type, role);
    state = state ? state : add_type(tracks, type);
    state->categories[role] = terms_find(&tracks->terms, category);
    return state;
}

static inline struct type_state *type_of(struct tracks *tracks, const struct record_type *type,
                                         enum role role) {
    struct type_state *state = element_or_null(tracks->types, type->index);
    return state && state->categories[role] ? state : add_role(tracks, state, type, role);
}

static void free_thread(void *element) {
    struct thread_state *thread = element;
    if (thread) {
        g_array_unref(thread->waiting);
        g_free(thread->shown.name);
        g_free(thread);
    }
}

static void announce_name(struct tracks *tracks, struct track_thread *thread) {
    const char *given = trace_thread(tracks->trace, thread->index)->name;
    g_autofree char *valid = g_utf8_make_valid(given ? given : "", -1);
    g_autofree char *name = !*valid ? g_strdup_printf("thread %" PRIu64, thread->id)
                            : thread->tid == thread->id
                                ? g_strdup(valid)
                                : g_strdup_printf("%s (thread %" PRIu64 ")", valid, thread->id);
    if (tracks->writer->add_thread && g_strcmp0(name, thread->name) != 0) {
        g_free(thread->name);
        thread->name = g_steal_pointer(&name);
        tracks->writer->add_thread(tracks->writer, thread);
    }
}

static struct thread_state *add_thread(struct tracks *tracks, uint32_t index) {
    const uint64_t id = trace_thread(tracks->trace, index)->id;
    const bool usable =
        id && id < FIRST_STAND_IN && g_hash_table_add(tracks->tids, GSIZE_TO_POINTER(id));
    struct thread_state *thread = g_new(struct thread_state, 1);
    *thread = (struct thread_state){
        .shown = {.index = index, .id = id, .tid = usable ? (uint32_t)id : FIRST_STAND_IN + index},
        .waiting = g_array_new(false, false, sizeof(struct track_slice)),
    };
    announce_name(tracks, &thread->shown);
    return set_element(tracks->threads, index, thread);
}

static inline struct thread_state *thread_of(struct tracks *tracks, uint32_t index) {
    struct thread_state *thread = element_or_null(tracks->threads, index);
    return thread ? thread : add_thread(tracks, index);
}

/* Something that tickmark has to say, with one text. */
static void add_remark(struct tracks *tracks, const struct track_thread *thread, uint64_t time_ns,
                       const char *name, const char *text) {
    struct terms *terms = &tracks->terms;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const struct argument argument = {terms_find(terms, "text"), FORM_TEXT, (uint32_t)strlen(valid),
                                      .text = valid};
    struct instant instant = {.heading.thread = thread, time_ns, &argument, 1, argument.length};
    instant.heading.name = terms_find(terms, name);
    instant.heading.category = terms_find(terms, "tickmark");
    tracks->writer->add_instant(tracks->writer, &instant);
}

/* The tag is a concurrent phase's lane, or else how many slices were waiting already. */
static uint32_t begin_span(void *context, const struct span *span) {
    struct tracks *tracks = context;
    GArray *lanes = type_of(tracks, span->type, ROLE_BEGIN)->free_lanes;
    tracks->empty = false;
    if (!lanes) {
        return thread_of(tracks, span->thread)->waiting->len;
    }
    if (!lanes->len) {
        return ++tracks->lane_count;
    }
    const uint32_t lane = g_array_index(lanes, uint32_t, lanes->len - 1);
    g_array_set_size(lanes, lanes->len - 1);
    return lane;
}

static void begin_slice(struct tracks *tracks, const struct track_slice *slice) {
    if (tracks->writer->begin_slice) {
        tracks->writer->begin_slice(tracks->writer, slice);
    }
}

static void end_span(void *context, const struct span *span) {
    struct tracks *tracks = context;
    const struct type_state *type = type_of(tracks, span->type, ROLE_BEGIN);
    struct thread_state *thread = thread_of(tracks, span->thread);
    const struct track_slice slice = {{type->name, type->categories[ROLE_BEGIN], &thread->shown},
                                      span->begin_ns,
                                      span->end_ns,
                                      type->free_lanes ? span->tag : 0};
    const bool counts = span_counts(span, tracks->trace);
    const bool tied = span->parent && span->parent->begin_ns == span->begin_ns;
    if (!counts) {
        add_remark(tracks, &thread->shown, span->begin_ns, "incomplete_phase", type->name->text);
    } else if (tied && span->end_ns > span->begin_ns) {
        g_array_append_val(thread->waiting, slice);
    } else {
        begin_slice(tracks, &slice);
    }
    if (slice.lane) {
        g_array_append_val(type->free_lanes, slice.lane);
    }
    for (GArray *waiting = thread->waiting; !slice.lane && !tied && waiting->len > span->tag;) {
        begin_slice(tracks, &g_array_index(waiting, struct track_slice, waiting->len - 1));
        g_array_set_size(waiting, waiting->len - 1);
    }
    if (counts && tracks->writer->end_slice) {
        tracks->writer->end_slice(tracks->writer, &slice);
    }
    write_if_full(tracks);
}

static inline struct heading heading_of(struct tracks *tracks, const struct type_state *type,
                                        const struct record *record) {
    return (struct heading){type->name, type->categories[record->role],
                            &thread_of(tracks, record->thread)->shown};
}

static inline void add_instant(struct tracks *tracks, const struct record *record) {
    const struct type_state *type = type_of(tracks, record->type, record->role);
    struct instant instant = {.heading = heading_of(tracks, type, record),
                              .time_ns = record->time_ns};
    fields_convert(&tracks->fields, record, type->keys, &instant);
    tracks->writer->add_instant(tracks->writer, &instant);
}

static void add_sample(struct tracks *tracks, struct heading heading, uint64_t time_ns,
                       enum field_type unit, uint64_t bits) {
    const enum form form = unit == FIELD_REAL     ? FORM_REAL
                           : unit == FIELD_SIGNED ? FORM_SIGNED
                                                  : FORM_UNSIGNED;
    const struct sample sample = {
        heading, time_ns, unit, {tracks->value_key, form, .number = bits}};
    tracks->writer->add_sample(tracks->writer, &sample);
    tracks->empty = false;
}

static void add_gauge(struct tracks *tracks, const struct record *record) {
    const struct type_state *type = type_of(tracks, record->type, ROLE_GAUGE);
    add_sample(tracks, heading_of(tracks, type, record), record->time_ns,
               record->type->fields[0].type, record->values[0].number);
}

static void add_counter(struct tracks *tracks, const struct record *record) {
    if (record->values[0].number >= record->type->summed_bins) {
        return;
    }
    struct type_state *type = type_of(tracks, record->type, ROLE_COUNTER);
    type->bins[record->values[0].number] = record->values[1].number;
    uint64_t total = 0;
    for (uint32_t bin = 0; bin < record->type->summed_bins; bin++) {
        total = saturating_add(total, type->bins[bin]);
    }
    add_sample(tracks, heading_of(tracks, type, record), record->time_ns, FIELD_UNSIGNED, total);
}

/* Draws one figure of a collection or a snapshot over time. */
static void plot(struct tracks *tracks, const struct record *record, uint32_t field,
                 const char *name) {
    if (record->values[field].number != FIGURE_UNKNOWN) {
        struct heading heading =
            heading_of(tracks, type_of(tracks, record->type, record->role), record);
        heading.name = terms_find(&tracks->terms, name);
        add_sample(tracks, heading, record->time_ns, FIELD_BYTES, record->values[field].number);
    }
}

static void add_other(struct tracks *tracks, const struct record *record) {
    add_instant(tracks, record);
    switch (record->role) {
    case ROLE_COLLECTION:
        plot(tracks, record, COLLECTION_HEAP, "heap after collection");
        plot(tracks, record, COLLECTION_LIVE, "live after collection");
        break;
    case ROLE_SNAPSHOT:
        plot(tracks, record, SNAPSHOT_BYTES, "live in snapshot");
        break;
    case ROLE_LABEL:
        fields_follow_label(&tracks->fields, record);
        return;
    case ROLE_GAP:
    case ROLE_RECORDING:
        matcher_add(tracks->matcher, record);
        return;
    case ROLE_THREAD_NAME:
    case ROLE_OVERHEAD:
        return;
    default:
        break;
    }
    tracks->empty = false;
}

static bool is_written(const struct tracks *tracks) {
    errno = tracks->failure;
    return !tracks->failure;
}

bool tracks_add(struct tracks *tracks, const struct record *batch, size_t count) {
    for (const struct record *record = batch; record < batch + count; record++) {
        switch (record->role) {
        case ROLE_EVENT:
            add_instant(tracks, record);
            tracks->empty = false;
            break;
        case ROLE_BEGIN:
        case ROLE_NEXT:
        case ROLE_END:
            matcher_add(tracks->matcher, record);
            break;
        case ROLE_GAUGE:
            add_gauge(tracks, record);
            break;
        case ROLE_COUNTER:
            add_counter(tracks, record);
            break;
        default:
            add_other(tracks, record);
        }
        write_if_full(tracks);
    }
    return is_written(tracks);
}

bool tracks_are_empty(const struct tracks *tracks) { return tracks->empty; }

bool tracks_finish(struct tracks *tracks, const GPtrArray *warnings) {
    matcher_finish(tracks->matcher);
    for (guint index = 0; index < tracks->threads->len; index++) {
        struct thread_state *thread = tracks->threads->pdata[index];
        if (thread) {
            announce_name(tracks, &thread->shown);
            write_if_full(tracks);
        }
    }
    for (guint index = 0; index < warnings->len; index++) {
        add_remark(tracks, NULL, 0, "warning", warnings->pdata[index]);
    }
    for (guint index = 0; index < tracks->trace->notes->len; index++) {
        add_remark(tracks, NULL, 0, "note", tracks->trace->notes->pdata[index]);
    }
    write_out(tracks, true);
    return is_written(tracks);
}

struct tracks *tracks_new(const struct trace *trace, struct track_writer *writer, FILE *out) {
    struct tracks *tracks = g_new(struct tracks, 1);
    *tracks = (struct tracks){
        .trace = trace,
        .writer = writer,
        .behind = write_behind_new(out),
        .empty = true,
        .matcher = matcher_new(trace, (struct span_listener){begin_span, end_span, tracks}),
        .types = g_ptr_array_new_with_free_func(free_type),
        .threads = g_ptr_array_new_with_free_func(free_thread),
        .tids = g_hash_table_new(NULL, NULL),
    };
    terms_init(&tracks->terms, writer);
    fields_init(&tracks->fields);
    tracks->value_key = terms_find(&tracks->terms, "value");
    return tracks;
}

void tracks_free(struct tracks *tracks) {
    g_clear_pointer(&tracks->behind, write_behind_finish);
    if (tracks->writer->clear) {
        tracks->writer->clear(tracks->writer);
    }
    g_free(tracks->writer->buffer.bytes);
    g_free(tracks->writer);
    terms_clear(&tracks->terms);
    fields_clear(&tracks->fields);
    matcher_free(tracks->matcher);
    g_ptr_array_unref(tracks->types);
    g_ptr_array_unref(tracks->threads);
    g_hash_table_unref(tracks->tids);
    g_free(tracks);
}
