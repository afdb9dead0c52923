/* tmk_flight_print. It takes no lock, because its caller may have stopped the thread that has it.
 */
#include "record/clock.h"
#include "record/names.h"
#include "record/recent.h"
#include "record/threads.h"
#include "record/types.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct printer {
    int descriptor;
    size_t length;
    char bytes[256];
};

static void write_out(struct printer *printer) {
    for (size_t done = 0; done < printer->length;) {
        const ssize_t written =
            write(printer->descriptor, printer->bytes + done, printer->length - done);
        if (written <= 0 && !(written < 0 && errno == EINTR)) {
            break;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    printer->length = 0;
}

/* For pieces of at most 63 bytes. */
__attribute__((format(printf, 2, 3))) static void print(struct printer *printer, const char *format,
                                                        ...) {
    enum { PIECE_BYTES = 64 };
    if (printer->length > sizeof printer->bytes - PIECE_BYTES) {
        write_out(printer);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(printer->bytes + printer->length, PIECE_BYTES, format, arguments);
    va_end(arguments);
    printer->length += strlen(printer->bytes + printer->length);
}

/* Only plain ASCII goes out as it is, so that no text can steer a terminal. */
static void print_text(struct printer *printer, struct slice text) {
    for (size_t index = 0; index < text.length; index++) {
        const unsigned char byte = (unsigned char)text.bytes[index];
        const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        print(printer, plain ? "%c" : "\\x%02x", byte);
    }
}

static void print_string(struct printer *printer, struct slice text, bool cut) {
    if (!text.bytes) {
        print(printer, "null");
        return;
    }
    print(printer, "\"");
    print_text(printer, (struct slice){text.bytes, text.length - (text.length > TMK_STRING_LIMIT)});
    print(printer, cut || text.length > TMK_STRING_LIMIT ? "\"..." : "\"");
}

static void print_choice(struct printer *printer, struct slice choices, uint64_t word) {
    for (uint64_t index = 0; index < word && choices.length; index++) {
        tmk_slice_take(&choices, ',');
    }
    if (choices.length) {
        print_text(printer, tmk_slice_take(&choices, ','));
    } else {
        print(printer, "%" PRIu64, word);
    }
}

static void print_value(struct printer *printer, const struct declared_field *field, uint64_t word,
                        const char **tail) {
    const bool address = tmk_slice_is(field->type, "ptr") || tmk_slice_is(field->type, "addr");
    if (tmk_slice_is(field->type, "str")) {
        print_string(printer, (struct slice){word & STRING_NULL ? NULL : *tail, (uint32_t)word},
                     word & STRING_CUT);
        *tail += (uint32_t)word;
    } else if (tmk_slice_is(field->type, "interned")) {
        print_string(printer, tmk_string_text(word), false);
    } else if (address && tmk_label_of(word)) {
        print_text(printer, tmk_string_text(tmk_label_of(word)));
    } else if (address) {
        print(printer, "0x%" PRIx64, word);
    } else if (tmk_slice_is(field->type, "i64")) {
        print(printer, "%" PRId64, (int64_t)word);
    } else if (tmk_slice_is(field->type, "f64")) {
        double real = 0;
        memcpy(&real, &word, sizeof real);
        print(printer, "%.17g", real);
    } else if (tmk_slice_is(field->type, "bool")) {
        print(printer, word ? "true" : "false");
    } else {
        print_choice(printer, field->choices, word);
    }
}

static void print_thread(struct printer *printer, uint64_t thread) {
    print(printer, " %7" PRIu32, (uint32_t)thread);
    for (const struct slot *slot = tmk_slots_newest(); slot; slot = slot->older) {
        if (LOAD(slot->thread) == thread && LOAD(slot->name)) {
            print(printer, " ");
            print_string(printer, tmk_string_text(LOAD(slot->name)), false);
        }
    }
}

/* In integers, as musl takes 8 KiB of stack to print a real, and a signal stack may be small. */
static void print_time(struct printer *printer, uint64_t ticks, double nanoseconds_per_tick) {
    const int64_t elapsed = (int64_t)(ticks - tmk_session.start.ticks);
    const uint64_t time = elapsed > 0 ? (uint64_t)((double)elapsed * nanoseconds_per_tick) : 0;
    print(printer, "%4" PRIu64 ".%09" PRIu64, time / 1000000000, time % 1000000000);
}

static void print_record(struct printer *printer, const struct recent_record *record,
                         double nanoseconds_per_tick) {
    const uint64_t header = record->words[0];
    const struct type *type = tmk_type_numbered(header_number(header));
    const size_t first_field = 1 + header_is_timed(header);
    if (!type || header_fixed_words(header) != first_field + type->field_count) {
        return; /* a stray store of the host's has spoilt it */
    }
    static const char *const steps[] = {"begin ", "", "end ", "next "};
    const bool collection = tmk_slice_is(type->declaration.class, "collection");
    const bool phase = type->lane != LANE_EVENTS && !collection;
    print_time(printer, record->ticks, nanoseconds_per_tick);
    print_thread(printer, record->thread);
    print(printer, "  %s", phase ? steps[header_variant(header)] : "");
    print_text(printer, type->declaration.name);
    struct slice fields = type->declaration.fields;
    const char *tail = (const char *)(record->words + header_fixed_words(header));
    for (size_t index = 0; index < type->field_count; index++) {
        const struct declared_field field = tmk_declaration_next_field(&fields);
        const uint64_t word = record->words[first_field + index];
        if (!collection || word != TMK_UNKNOWN) {
            print(printer, " ");
            print_text(printer, field.name);
            print(printer, "=");
            print_value(printer, &field, word, &tail);
        }
    }
    print(printer, "\n");
}

void tmk_flight_print(int descriptor, size_t count) {
    const int errno_before = errno;
    int cancellation_before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_before);
    const struct recent recent = tmk_recent_gather(count);
    const struct clock_pair start = tmk_session.start;
    const struct clock_pair now = tmk_clock_pair();
    const double nanoseconds_per_tick =
        (double)(now.nanoseconds - start.nanoseconds) / (double)(now.ticks - start.ticks);
    struct printer printer = {.descriptor = descriptor};
    for (size_t index = 0; index < recent.count; index++) {
        print_record(&printer, &recent.records[index], nanoseconds_per_tick);
    }
    write_out(&printer);
    tmk_recent_free(&recent);
    pthread_setcancelstate(cancellation_before, NULL);
    errno = errno_before;
}
