/* Perfetto's protocol buffers: a stream of packets on one sequence. A term's number is its interned
   id as a name, as a category and as a key. */
#include "present/export/protobuf.h"
#include "present/export/writers.h"

enum { TRACE_PACKET = 1 };
enum { PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12 };
enum { PACKET_FLAGS = 13, PACKET_TRACK = 60 };
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_KEY = 3, ENTRY_ID = 1, ENTRY_TEXT = 2 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5 };
enum { TRACK_COUNTER = 8, COUNTER_UNIT = 3, UNIT_NONE = 0, UNIT_NANOSECONDS = 1, UNIT_BYTES = 3 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6, THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { EVENT_CATEGORY = 3, EVENT_ARGUMENT = 4, EVENT_TYPE = 9, EVENT_NAME = 10, EVENT_TRACK = 11 };
enum { EVENT_INTEGER = 30, EVENT_REAL = 44 };
enum { ARGUMENT_KEY = 1, ARGUMENT_BOOLEAN = 2, ARGUMENT_UNSIGNED = 3, ARGUMENT_SIGNED = 4 };
enum { ARGUMENT_REAL = 5, ARGUMENT_TEXT = 6, ARGUMENT_POINTER = 7 };

enum event_type { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };

/* The low bits of a track's uuid. */
enum track_sort { OF_THREAD, OF_LANE, OF_TERM, OF_TRACE, TRACK_SORTS };
enum { PROCESS_UUID = OF_TRACE, REMARKS_UUID = TRACK_SORTS + OF_TRACE };

enum { PACKET_ROOM = 16 * FIELD_ROOM, ARGUMENT_ROOM = 3 * FIELD_ROOM }; /* besides their texts */

struct perfetto {
    struct track_writer writer;
    uint32_t pid;
    GArray *described; /* of bool, by uuid */
};

static uint64_t uuid_of(enum track_sort sort, uint32_t number) {
    return (uint64_t)number * TRACK_SORTS + sort;
}

/* Returns the start of the packet, and points `out` at the end of what it has so far. */
static inline char *open_packet(struct track_writer *writer, size_t more_room, char **out) {
    char *packet =
        protobuf_open(buffer_room(&writer->buffer, PACKET_ROOM + more_room), TRACE_PACKET);
    *out = protobuf_number(packet, PACKET_SEQUENCE, 1);
    return packet;
}

static void add_term(struct track_writer *writer, const struct term *term) {
    const size_t length = strlen(term->text);
    char *out = NULL;
    char *packet = open_packet(writer, 3 * length, &out);
    char *interned = out = protobuf_open(out, PACKET_INTERNED);
    for (unsigned table = INTERNED_CATEGORY; table <= INTERNED_KEY; table++) {
        char *entry = protobuf_open(out, table);
        out = protobuf_number(entry, ENTRY_ID, term->number);
        out = protobuf_close(entry, protobuf_text(out, ENTRY_TEXT, term->text, length));
    }
    buffer_commit(&writer->buffer, protobuf_close(packet, protobuf_close(interned, out)));
}

static void add_process(struct perfetto *perfetto, const char *name) {
    char *out = NULL;
    char *packet = open_packet(&perfetto->writer, strlen(name), &out);
    char *track =
        protobuf_open(protobuf_number(out, PACKET_FLAGS, FLAG_STATE_CLEARED), PACKET_TRACK);
    char *process = protobuf_open(protobuf_number(track, TRACK_UUID, PROCESS_UUID), TRACK_PROCESS);
    out = protobuf_number(process, PROCESS_PID, perfetto->pid);
    out = protobuf_close(process, protobuf_text(out, PROCESS_NAME, name, strlen(name)));
    buffer_commit(&perfetto->writer.buffer, protobuf_close(packet, protobuf_close(track, out)));
}

static uint64_t thread_uuid(const struct track_thread *thread) {
    return uuid_of(OF_THREAD, thread->index + 1);
}

static void add_thread(struct track_writer *writer, const struct track_thread *thread) {
    const size_t length = strlen(thread->name);
    char *out = NULL;
    char *packet = open_packet(writer, length, &out);
    char *track = protobuf_open(out, PACKET_TRACK);
    char *inner =
        protobuf_open(protobuf_number(track, TRACK_UUID, thread_uuid(thread)), TRACK_THREAD);
    out = protobuf_number(inner, THREAD_PID, ((struct perfetto *)writer)->pid);
    out = protobuf_number(out, THREAD_TID, thread->tid);
    out = protobuf_close(inner, protobuf_text(out, THREAD_NAME, thread->name, length));
    buffer_commit(&writer->buffer, protobuf_close(packet, protobuf_close(track, out)));
}

static void describe_track(struct track_writer *writer, uint64_t uuid, const char *name,
                           const struct sample *sample) {
    char *out = NULL;
    char *packet = open_packet(writer, strlen(name), &out);
    char *track = protobuf_open(out, PACKET_TRACK);
    out = protobuf_number(protobuf_number(track, TRACK_UUID, uuid), TRACK_PARENT, PROCESS_UUID);
    out = protobuf_text(out, TRACK_NAME, name, strlen(name));
    if (sample) {
        const unsigned unit = sample->unit == FIELD_BYTES         ? UNIT_BYTES
                              : sample->unit == FIELD_NANOSECONDS ? UNIT_NANOSECONDS
                                                                  : UNIT_NONE;
        char *counter = protobuf_open(out, TRACK_COUNTER);
        out = protobuf_close(counter, protobuf_number(counter, COUNTER_UNIT, unit));
    }
    buffer_commit(&writer->buffer, protobuf_close(packet, protobuf_close(track, out)));
}

/* A track of the process, which is a counter's if there is a sample. Returns the uuid. */
static inline uint64_t need_track(struct track_writer *writer, uint64_t uuid, const char *name,
                                  const struct sample *sample) {
    GArray *described = ((struct perfetto *)writer)->described;
    if (uuid >= described->len) {
        g_array_set_size(described, (guint)uuid + 1);
    }
    if (!g_array_index(described, bool, uuid)) {
        g_array_index(described, bool, uuid) = true;
        describe_track(writer, uuid, name, sample);
    }
    return uuid;
}

struct event {
    char *packet;
    char *contents;
    char *end;
};

G_ALWAYS_INLINE static inline struct event open_event(struct track_writer *writer,
                                                      enum event_type type, uint64_t uuid,
                                                      uint64_t time_ns, size_t more_room) {
    char *out = NULL;
    char *packet = open_packet(writer, more_room, &out);
    out = protobuf_number(out, PACKET_FLAGS, FLAG_NEEDS_STATE);
    char *contents = protobuf_open(protobuf_number(out, PACKET_TIME, time_ns), PACKET_EVENT);
    out = protobuf_number(protobuf_number(contents, EVENT_TYPE, type), EVENT_TRACK, uuid);
    return (struct event){packet, contents, out};
}

G_ALWAYS_INLINE static inline void close_event(struct track_writer *writer, struct event event,
                                               char *end) {
    buffer_commit(&writer->buffer,
                  protobuf_close(event.packet, protobuf_close(event.contents, end)));
}

G_ALWAYS_INLINE static inline char *write_heading(char *out, const struct heading *heading) {
    out = protobuf_number(out, EVENT_NAME, heading->name->number);
    return protobuf_number(out, EVENT_CATEGORY, heading->category->number);
}

__attribute__((noinline)) static char *write_text_or_real(char *out,
                                                          const struct argument *argument) {
    char *contents = protobuf_open(out, EVENT_ARGUMENT);
    out = protobuf_number(contents, ARGUMENT_KEY, argument->key->number);
    return protobuf_close(contents,
                          argument->form == FORM_TEXT
                              ? protobuf_text(out, ARGUMENT_TEXT, argument->text, argument->length)
                              : protobuf_real(out, ARGUMENT_REAL, argument->real));
}

/* All is read first, since any byte that is written might have changed it. */
static inline char *write_argument(char *out, const struct argument *argument) {
    static const uint8_t keys[FORM_TEXT + 1] = {[FORM_UNSIGNED] = ARGUMENT_UNSIGNED << 3,
                                                [FORM_SIGNED] = ARGUMENT_SIGNED << 3,
                                                [FORM_BOOLEAN] = ARGUMENT_BOOLEAN << 3,
                                                [FORM_ADDRESS] = ARGUMENT_POINTER << 3};
    const uint8_t key = keys[argument->form];
    const uint32_t name = argument->key->number;
    const uint64_t number = argument->number;
    if (!key) {
        return write_text_or_real(out, argument);
    }
    char *contents = protobuf_open(out, EVENT_ARGUMENT);
    out = protobuf_number(contents, ARGUMENT_KEY, name);
    *out = (char)key;
    out = protobuf_varint(out + 1, number);
    contents[-1] = (char)(out - contents);
    return out;
}

static void add_instant(struct track_writer *writer, const struct instant *instant) {
    const struct track_thread *thread = instant->heading.thread;
    const uint64_t uuid =
        thread ? thread_uuid(thread) : need_track(writer, REMARKS_UUID, "warnings and notes", NULL);
    const size_t room = (size_t)instant->argument_count * ARGUMENT_ROOM + instant->text_length;
    const struct event event = open_event(writer, INSTANT, uuid, instant->time_ns, room);
    char *out = write_heading(event.end, &instant->heading);
    const struct argument *argument = instant->arguments;
    for (const struct argument *end = argument + instant->argument_count; argument < end;) {
        out = write_argument(out, argument++);
    }
    close_event(writer, event, out);
}

static uint64_t track_of_slice(struct track_writer *writer, const struct track_slice *slice) {
    return slice->lane
               ? need_track(writer, uuid_of(OF_LANE, slice->lane), slice->heading.name->text, NULL)
               : thread_uuid(slice->heading.thread);
}

static void begin_slice(struct track_writer *writer, const struct track_slice *slice) {
    const struct event event =
        open_event(writer, SLICE_BEGIN, track_of_slice(writer, slice), slice->begin_ns, 0);
    close_event(writer, event, write_heading(event.end, &slice->heading));
}

static void end_slice(struct track_writer *writer, const struct track_slice *slice) {
    const struct event event =
        open_event(writer, SLICE_END, track_of_slice(writer, slice), slice->end_ns, 0);
    close_event(writer, event, event.end);
}

static void add_sample(struct track_writer *writer, const struct sample *sample) {
    const struct term *name = sample->heading.name;
    const uint64_t uuid = need_track(writer, uuid_of(OF_TERM, name->number), name->text, sample);
    const struct event event = open_event(writer, COUNTER, uuid, sample->time_ns, 0);
    const struct argument *value = &sample->value;
    char *out = event.end;
    if (value->form == FORM_REAL) {
        out = protobuf_real(out, EVENT_REAL, value->real);
    } else if (value->form == FORM_UNSIGNED && value->number > INT64_MAX) {
        out = protobuf_real(out, EVENT_REAL, (double)value->number);
    } else {
        out = protobuf_number(out, EVENT_INTEGER, value->number);
    }
    close_event(writer, event, out);
}

static void clear(struct track_writer *writer) {
    g_array_unref(((struct perfetto *)writer)->described);
}

struct track_writer *perfetto_writer_new(const struct trace *trace) {
    struct perfetto *perfetto = g_new(struct perfetto, 1);
    *perfetto = (struct perfetto){
        .writer = {.add_term = add_term,
                   .add_thread = add_thread,
                   .add_instant = add_instant,
                   .begin_slice = begin_slice,
                   .end_slice = end_slice,
                   .add_sample = add_sample,
                   .clear = clear},
        .pid = tracks_pid(trace),
        .described = g_array_new(false, true, sizeof(bool)),
    };
    g_autofree char *name = tracks_process_name(trace);
    add_process(perfetto, name);
    return &perfetto->writer;
}
