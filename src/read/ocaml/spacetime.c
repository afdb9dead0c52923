/* A profile is a sequence of marshalled values: snapshots and events, whose times need not
   increase, and then the call graph. Opening lists the former and reads the latter. */
#include "read/ocaml/spacetime.h"

#include "base/error.h"
#include "base/numbering.h"
#include "base/order.h"
#include "model/figure.h"
#include "read/common_types.h"
#include "read/ocaml/batch.h"
#include "read/ocaml/spacetime_names.h"
#include "read/ocaml/spacetime_trie.h"
#include "read/ocaml/types.h"

#include <inttypes.h>
#include <math.h>

enum { INTRODUCES_SNAPSHOT, INTRODUCES_END, INTRODUCES_EVENT };
enum { FIELD_TIME, FIELD_STATISTICS, FIELD_ENTRIES, FIELD_SCANNED, FIELD_COUNT = 6 };
enum { WORD_SIZE = 8, EVENT_NAME_LIMIT = 4096, FIRST_VALUE_SIZE = 29 };

/* The running totals among a snapshot's statistics. The heap's size is there too, divided by the
   word size twice. */
static const char *const statistics[] = {
    "minor_words", "promoted_words", "major_words", "minor_collections", "major_collections", NULL,
    NULL,          "compactions"};
enum { HEAP_SIZE = 5 };

/* The runtime's own blocks have no site, and alone they stay below this. */
enum { MATERIAL_BYTES = 256 * 1024 };

struct moment {
    uint64_t time_ns;
    uint64_t offset;           /* of a snapshot */
    struct record_type *event; /* or NULL for a snapshot */
};

struct spacetime {
    struct trace *trace;
    struct input *input;
    struct read_options options;
    struct marshal value;
    uint64_t offset;
    enum marshal_result result;

    GArray *moments; /* of struct moment */
    guint next_moment;
    GHashTable *event_types; /* by name */
    GHashTable *sites;       /* by annotation */
    const struct record_type *snapshot;
    const struct record_type *heap_size;
    const struct record_type *unattributed;
    uint64_t totals[G_N_ELEMENTS(statistics)];
    bool has_snapshot;
    uint64_t most_live;    /* in any snapshot so far, with a site */
    uint64_t most_scanned; /* with a site or without */

    GArray *rows;
    struct batch batch;
};

bool spacetime_recognises(const void *head, size_t size) {
    const char *bytes = head;
    return size >= FIRST_VALUE_SIZE && memcmp(bytes, "\x84\x95\xA6\xBE\0\0\0\x09", 8) == 0 &&
           memcmp(bytes + FIRST_VALUE_SIZE - 4, "\xAC\xE0\x0A\xCE", 4) == 0;
}

static void show_progress(struct spacetime *reader, uint64_t bytes) {
    reader->trace->bytes_read += bytes;
    if (reader->options.on_progress) {
        reader->options.on_progress(reader->options.context, reader->trace);
    }
}

/* Gives nothing from the first failure on. */
static marshal_item next_value(struct spacetime *reader) {
    if (reader->result != MARSHAL_FINE) {
        return MARSHAL_NOTHING;
    }
    const uint64_t start = reader->offset;
    reader->result = marshal_read(&reader->value, reader->input, &reader->offset);
    show_progress(reader, reader->offset - start);
    return reader->value.root;
}

static bool expect(struct spacetime *reader, bool condition) {
    if (!condition && reader->result == MARSHAL_FINE) {
        reader->result = MARSHAL_DAMAGED;
    }
    return reader->result == MARSHAL_FINE;
}

static bool read_time(struct spacetime *reader, marshal_item item, uint64_t *time_ns) {
    const double nanoseconds = round(marshal_double(&reader->value, item) * 1e9);
    *time_ns = nanoseconds > 0 ? (uint64_t)MIN(nanoseconds, 0x1p63) : 0;
    return expect(reader, marshal_object(&reader->value, item, MARSHAL_DOUBLE));
}

static uint64_t bytes_of(uint64_t words) {
    return MIN(words, (FIGURE_UNKNOWN - 1) / WORD_SIZE) * WORD_SIZE;
}

static void list_snapshot(struct spacetime *reader) {
    const struct marshal *value = &reader->value;
    struct moment moment = {.offset = reader->offset};
    const marshal_item snapshot = next_value(reader);
    if (!expect(reader, marshal_size(value, snapshot) == FIELD_COUNT) ||
        !read_time(reader, marshal_field(value, snapshot, FIELD_TIME), &moment.time_ns)) {
        return;
    }
    g_array_append_val(reader->moments, moment);
    reader->trace->bytes_total += reader->offset - moment.offset;
    reader->has_snapshot = true;
    const marshal_item figures = marshal_field(value, snapshot, FIELD_STATISTICS);
    for (uint32_t index = 0; index < G_N_ELEMENTS(statistics); index++) {
        reader->totals[index] = marshal_count(marshal_field(value, figures, index));
    }
}

static void list_event(struct spacetime *reader) {
    size_t length = 0;
    const char *bytes = marshal_string(&reader->value, next_value(reader), &length);
    g_autofree char *name = g_strndup(bytes, MIN(length, EVENT_NAME_LIMIT));
    struct moment moment = {0};
    if (!expect(reader, name) || !read_time(reader, next_value(reader), &moment.time_ns)) {
        return;
    }
    moment.event = g_hash_table_lookup(reader->event_types, name);
    if (!moment.event) {
        moment.event = trace_add_type(reader->trace, name, "user", "");
        g_hash_table_insert(reader->event_types, moment.event->name, moment.event);
    }
    g_array_append_val(reader->moments, moment);
}

static int compare_moments(const void *left_pointer, const void *right_pointer) {
    const struct moment *left = left_pointer;
    const struct moment *right = right_pointer;
    return compare_numbers(left->time_ns, right->time_ns);
}

static void list_moments(struct spacetime *reader) {
    for (;;) {
        const marshal_item introduction = next_value(reader);
        const int64_t kind = marshal_integer(introduction);
        if (!expect(reader,
                    marshal_is_integer(introduction) && kind >= 0 && kind <= INTRODUCES_EVENT) ||
            kind == INTRODUCES_END) {
            break;
        }
        (kind == INTRODUCES_SNAPSHOT ? list_snapshot : list_event)(reader);
    }
    g_array_sort(reader->moments, compare_moments);
}

static void read_tries(struct spacetime *reader, struct spacetime_code *code) {
    struct trace *trace = reader->trace;
    const marshal_item threads = next_value(reader);
    uint64_t misshapen = 0;
    expect(reader, marshal_is_integer(threads));
    for (uint64_t left = 2 * marshal_count(threads); left && reader->result == MARSHAL_FINE;
         left--) {
        next_value(reader);
        misshapen += spacetime_trie_add(&reader->value, code, reader->sites);
    }
    if (misshapen) {
        trace_warn(trace,
                   "Nodes of the call graph that do not fit their function, so that figures may be "
                   "missing or at the wrong line: %" PRIu64 ".",
                   misshapen);
    }
}

static bool read_call_graph(struct spacetime *reader, GError **error) {
    struct trace *trace = reader->trace;
    struct profile *profile = &trace->profile;
    struct spacetime_code code;
    spacetime_code_init(&code, profile);
    if (read_time(reader, next_value(reader), &trace->duration_ns)) {
        reader->result = spacetime_code_read(&code, reader->input, &reader->offset);
    }
    read_tries(reader, &code);
    marshal_clear(&reader->value);
    trace->complete = reader->result == MARSHAL_FINE;
    profile->has_allocated_bytes = profile->has_points = trace->complete || profile->sites->len > 1;
    profile->has_calls &= profile->has_points;
    const char *executable = reader->options.executable;
    const bool named = !executable || spacetime_name_functions(&code, executable, error);
    spacetime_code_clear(&code);
    return named;
}

static struct usage collect_rows(struct spacetime *reader, marshal_item entries) {
    const struct marshal *value = &reader->value;
    struct usage live = {0};
    g_clear_pointer(&reader->rows, g_array_unref);
    reader->rows = g_array_new(false, false, sizeof(struct site_row));
    for (uint32_t field = 0; field + 2 < marshal_size(value, entries); field += 3) {
        const uint64_t annotation = marshal_count(marshal_field(value, entries, field));
        const struct site_row row = {
            .site = spacetime_site(&reader->trace->profile, reader->sites, annotation),
            .blocks = marshal_count(marshal_field(value, entries, field + 1)),
            .bytes = bytes_of(marshal_count(marshal_field(value, entries, field + 2)))};
        usage_add(&live, (struct usage){row.bytes, row.blocks});
        g_array_append_val(reader->rows, row);
    }
    return live;
}

static void add_snapshot(struct spacetime *reader, const struct moment *moment) {
    static const struct text no_label = {0};
    const struct marshal *value = &reader->value;
    struct batch *batch = &reader->batch;
    reader->offset = moment->offset;
    reader->result = MARSHAL_FINE;
    const marshal_item snapshot = next_value(reader);
    if (reader->result != MARSHAL_FINE) {
        trace_warn(reader->trace, "The file changed while it was read.");
        reader->trace->complete = false;
        reader->next_moment = reader->moments->len;
        return;
    }
    const struct usage live = collect_rows(reader, marshal_field(value, snapshot, FIELD_ENTRIES));
    union value *values = batch_add(batch, ROLE_SNAPSHOT, reader->snapshot, moment->time_ns, 0);
    values[SNAPSHOT_LABEL].text = &no_label;
    values[SNAPSHOT_BYTES].number = live.bytes;
    values[SNAPSHOT_BLOCKS].number = live.blocks;
    values[SNAPSHOT_ROWS].rows = reader->rows;

    const marshal_item figures = marshal_field(value, snapshot, FIELD_STATISTICS);
    const uint64_t scanned = bytes_of(marshal_count(marshal_field(value, snapshot, FIELD_SCANNED)));
    batch_add(batch, ROLE_GAUGE, reader->heap_size, moment->time_ns, 0)->number =
        bytes_of(bytes_of(marshal_count(marshal_field(value, figures, HEAP_SIZE))));
    batch_add(batch, ROLE_GAUGE, reader->unattributed, moment->time_ns, 0)->number =
        scanned - MIN(scanned, live.bytes);
    reader->most_live = MAX(reader->most_live, live.bytes);
    reader->most_scanned = MAX(reader->most_scanned, scanned);
}

static void judge_unattributed(struct spacetime *reader) {
    const uint64_t missing = reader->most_scanned - MIN(reader->most_scanned, reader->most_live);
    reader->trace->profile.peak_error_bytes = missing;
    if (missing >= MATERIAL_BYTES && missing > reader->most_scanned / 10) {
        trace_warn_about(reader->trace, SCOPE_MEMORY,
                         "Live bytes leave out the blocks whose site is unknown, which are in the "
                         "gauge live_without_site. With them, the peak is %" PRIu64 " bytes.",
                         reader->most_scanned);
    }
}

static void add_event(struct spacetime *reader, const struct moment *moment) {
    moment->event->event_count++;
    if (!reader->options.only_count_events) {
        batch_add(&reader->batch, ROLE_EVENT, moment->event, moment->time_ns, 0);
    }
}

static size_t read_batch(struct trace *trace, const struct record **records) {
    struct spacetime *reader = trace->source.state;
    batch_empty(&reader->batch);
    while (!reader->batch.count && reader->next_moment < reader->moments->len) {
        const struct moment *moment =
            &g_array_index(reader->moments, struct moment, reader->next_moment++);
        trace->duration_ns = MAX(trace->duration_ns, moment->time_ns);
        if (!moment->event) {
            add_snapshot(reader, moment);
        } else {
            add_event(reader, moment);
        }
        if (reader->next_moment == reader->moments->len) {
            judge_unattributed(reader);
        }
    }
    *records = reader->batch.records;
    return reader->batch.count;
}

static void free_reader(void *state) {
    struct spacetime *reader = state;
    g_clear_pointer(&reader->input, input_free);
    g_clear_pointer(&reader->rows, g_array_unref);
    marshal_clear(&reader->value);
    g_array_unref(reader->moments);
    g_hash_table_unref(reader->event_types);
    g_hash_table_unref(reader->sites);
    g_free(reader);
}

static void declare_types(struct spacetime *reader) {
    struct trace *trace = reader->trace;
    reader->snapshot = snapshot_type_add(trace, "rows", "What was live, by site");
    reader->heap_size =
        gauge_type_add(trace, "heap_size", FIELD_BYTES, "Bytes in the major heap, used or free");
    reader->unattributed = gauge_type_add(trace, "live_without_site", FIELD_BYTES,
                                          "Bytes in blocks whose site is unknown");
    for (size_t index = 0; reader->has_snapshot && index < G_N_ELEMENTS(statistics); index++) {
        if (statistics[index]) {
            ocaml_add_total(
                trace, trace_add_type(trace, statistics[index], "counter", "At the last snapshot"),
                reader->totals[index]);
        }
    }
}

static bool read_outline(struct spacetime *reader, GError **error) {
    struct trace *trace = reader->trace;
    const struct input *input = reader->input;
    const uint64_t first = marshal_count(next_value(reader));
    const unsigned version = first >> 32 & UINT16_MAX;
    if (version) {
        return fail(error, "%s is a Spacetime profile of version %u; tickmark reads version 0",
                    input->name, version);
    }
    trace->profile.has_calls = first >> 48 & 1;
    list_moments(reader);
    if (!read_call_graph(reader, error)) {
        return false;
    }
    const char *trouble =
        input->failure ? g_strerror(input->failure) : marshal_trouble(reader->result);
    if (reader->result == MARSHAL_TOO_LARGE && !reader->moments->len) {
        return fail(error, "cannot read %s: %s", input->name, trouble);
    }
    if (trace->complete) {
        ocaml_check_end(trace, reader->offset, input->size);
    } else {
        trace_warn(trace,
                   "Reading stopped at byte %" PRIu64 ": %s. Sites, backtraces and calls come "
                   "last, so %s are missing.",
                   reader->offset, trouble, trace->profile.has_points ? "some" : "they");
    }
    declare_types(reader);
    return true;
}

struct trace *spacetime_open(struct input *input, const struct read_options *options,
                             GError **error) {
    struct spacetime *reader = g_new0(struct spacetime, 1);
    struct trace *trace = trace_new();
    reader->trace = trace;
    reader->input = input;
    reader->options = *options;
    reader->moments = g_array_new(false, false, sizeof(struct moment));
    reader->event_types = g_hash_table_new(g_str_hash, g_str_equal);
    reader->sites = numbering_new();
    trace->format = "OCaml Spacetime";
    trace->bytes_total = input->size;
    trace->source = (struct trace_source){read_batch, free_reader, reader};
    trace_note(trace, "Times are the program's processor time, unless it gave its own.");
    trace_add_thread(trace, 0);
    if (!read_outline(reader, error)) {
        reader->input = NULL;
        trace_free(trace);
        return NULL;
    }
    return trace;
}
