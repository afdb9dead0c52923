/* Chrome's JSON for traces, with an event on each line. */
#include "present/digits.h"
#include "present/escape.h"
#include "present/export/writers.h"

#include <math.h>

enum { EVENT_ROOM = 8 * DIGITS_ROOM, ARGUMENT_ROOM = 2 * DIGITS_ROOM }; /* besides their texts */

struct chrome {
    struct track_writer writer;
    uint32_t pid;
    GPtrArray *terms; /* of GString: quoted and escaped, by number less 1 */
    size_t longest_term;
};

static inline char *write_literal(char *out, const char *literal) {
    return buffer_copy(out, literal, strlen(literal));
}

static char *write_text(char *out, const char *bytes, size_t length) {
    out = escape_write(write_literal(out, "\""), bytes, length, ESCAPE_QUOTED);
    return write_literal(out, "\"");
}

static void free_term(void *term) { g_string_free(term, true); }

static void add_term(struct track_writer *writer, const struct term *term) {
    struct chrome *chrome = (struct chrome *)writer;
    g_autofree char *escaped = escape_string(term->text, ESCAPE_QUOTED);
    GString *quoted = g_string_new(NULL);
    g_string_printf(quoted, "\"%s\"", escaped);
    g_ptr_array_add(chrome->terms, quoted);
    chrome->longest_term = MAX(chrome->longest_term, quoted->len);
}

static inline char *write_term(const struct chrome *chrome, char *out, const struct term *term) {
    const GString *quoted = chrome->terms->pdata[term->number - 1];
    return mempcpy(out, quoted->str, quoted->len);
}

/* Some versions of Perfetto multiply by 1000 and round down, which makes 4.060 into 4059 ns. A
   tenth of a nanosecond more mends that, and is too little to be rounded up. */
static inline char *write_microseconds(char *out, uint64_t nanoseconds) {
    char *point = digits_write_unsigned(out, nanoseconds / 1000);
    out = digits_write_up_to_four(point, 1000 + nanoseconds % 1000);
    *point = '.';
    *out = '1';
    return out + ((double)nanoseconds / 1000 * 1000 < (double)nanoseconds);
}

/* Leaves the object open, with room for `more_room` bytes and a few numbers. */
static inline char *open_event(struct chrome *chrome, char letter, const struct heading *heading,
                               uint64_t time_ns, size_t more_room) {
    char *out =
        buffer_room(&chrome->writer.buffer, EVENT_ROOM + 2 * chrome->longest_term + more_room);
    out = write_literal(out, ",\n{\"ph\":\"");
    *out++ = letter;
    out = write_term(chrome, write_literal(out, "\",\"name\":"), heading->name);
    out = write_term(chrome, write_literal(out, ",\"cat\":"), heading->category);
    out = write_microseconds(write_literal(out, ",\"ts\":"), time_ns);
    out = digits_write_unsigned(write_literal(out, ",\"pid\":"), chrome->pid);
    return heading->thread
               ? digits_write_unsigned(write_literal(out, ",\"tid\":"), heading->thread->tid)
               : out;
}

static inline char *write_value(char *out, const struct argument *argument) {
    switch (argument->form) {
    case FORM_SIGNED:
        return digits_write_signed(out, argument->signed_number);
    case FORM_REAL:
        if (isfinite(argument->real)) {
            return digits_write_real(out, argument->real);
        }
        return write_literal(out, isnan(argument->real) ? "\"nan\""
                                  : argument->real < 0  ? "\"-inf\""
                                                        : "\"inf\"");
    case FORM_BOOLEAN:
        return argument->number ? write_literal(out, "true") : write_literal(out, "false");
    case FORM_ADDRESS:
        out = digits_write_hexadecimal(write_literal(out, "\"0x"), argument->number);
        return write_literal(out, "\"");
    case FORM_TEXT:
        return write_text(out, argument->text, argument->length);
    default:
        return digits_write_unsigned(out, argument->number);
    }
}

static void add_with_arguments(struct chrome *chrome, char letter, const struct instant *instant) {
    const size_t room = instant->argument_count * (ARGUMENT_ROOM + chrome->longest_term) +
                        instant->text_length * ESCAPE_GROWTH;
    char *out = open_event(chrome, letter, &instant->heading, instant->time_ns, room);
    if (!instant->heading.thread) {
        out = write_literal(out, ",\"s\":\"p\"");
    }
    out = write_literal(out, ",\"args\":{");
    for (uint32_t index = 0; index < instant->argument_count; index++) {
        *out = ',';
        out = write_term(chrome, out + (index > 0), instant->arguments[index].key);
        out = write_value(write_literal(out, ":"), &instant->arguments[index]);
    }
    buffer_commit(&chrome->writer.buffer, write_literal(out, "}}"));
}

static void add_instant(struct track_writer *writer, const struct instant *instant) {
    add_with_arguments((struct chrome *)writer, 'i', instant);
}

/* A counter can hold only finite numbers, so any other is shown as an instant. */
static void add_sample(struct track_writer *writer, const struct sample *sample) {
    const bool finite = sample->value.form != FORM_REAL || isfinite(sample->value.real);
    add_with_arguments((struct chrome *)writer, finite ? 'C' : 'i',
                       &(struct instant){sample->heading, sample->time_ns, &sample->value, 1, 0});
}

static void add_lane_step(struct chrome *chrome, char letter, const struct track_slice *slice,
                          uint64_t time_ns) {
    char *out = open_event(chrome, letter, &slice->heading, time_ns, 0);
    out = digits_write_hexadecimal(write_literal(out, ",\"id2\":{\"local\":\"0x"), slice->lane);
    buffer_commit(&chrome->writer.buffer, write_literal(out, "\"}}"));
}

static void add_slice(struct track_writer *writer, const struct track_slice *slice) {
    struct chrome *chrome = (struct chrome *)writer;
    if (slice->lane) {
        add_lane_step(chrome, 'b', slice, slice->begin_ns);
        add_lane_step(chrome, 'e', slice, slice->end_ns);
        return;
    }
    char *out = open_event(chrome, 'X', &slice->heading, slice->begin_ns, 0);
    out = write_microseconds(write_literal(out, ",\"dur\":"), slice->end_ns - slice->begin_ns);
    buffer_commit(&writer->buffer, write_literal(out, "}"));
}

/* `start` is the text up to the comma before the pid. */
static void add_name(struct chrome *chrome, const char *start, uint32_t tid, const char *name) {
    char *out = buffer_room(&chrome->writer.buffer, EVENT_ROOM + strlen(name) * ESCAPE_GROWTH);
    out = write_literal(write_literal(out, start), ",\"ph\":\"M\",\"pid\":");
    out = digits_write_unsigned(out, chrome->pid);
    if (tid) {
        out = digits_write_unsigned(write_literal(out, ",\"tid\":"), tid);
    }
    out = write_text(write_literal(out, ",\"args\":{\"name\":"), name, strlen(name));
    buffer_commit(&chrome->writer.buffer, write_literal(out, "}}"));
}

static void add_thread(struct track_writer *writer, const struct track_thread *thread) {
    add_name((struct chrome *)writer, ",\n{\"name\":\"thread_name\"", thread->tid, thread->name);
}

static void seal(struct track_writer *writer, bool last) {
    if (last) {
        char *out = buffer_room(&writer->buffer, EVENT_ROOM);
        buffer_commit(&writer->buffer, write_literal(out, "\n],\"displayTimeUnit\":\"ns\"}\n"));
    }
}

static void clear(struct track_writer *writer) {
    g_ptr_array_unref(((struct chrome *)writer)->terms);
}

struct track_writer *chrome_writer_new(const struct trace *trace) {
    struct chrome *chrome = g_new(struct chrome, 1);
    *chrome = (struct chrome){
        .writer = {.add_term = add_term,
                   .add_thread = add_thread,
                   .add_instant = add_instant,
                   .begin_slice = add_slice,
                   .add_sample = add_sample,
                   .seal = seal,
                   .clear = clear},
        .pid = tracks_pid(trace),
        .terms = g_ptr_array_new_with_free_func(free_term),
    };
    g_autofree char *name = tracks_process_name(trace);
    add_name(chrome, "{\"traceEvents\":[\n{\"name\":\"process_name\"", 0, name);
    return &chrome->writer;
}
