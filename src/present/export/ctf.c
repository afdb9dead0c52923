/* The Common Trace Format, version 1.8. Its events have fixed layouts, so each name gets a class
   for each set of arguments that it is seen with. Each buffer is one packet. */
#include "analyse/string_set.h"
#include "present/escape.h"
#include "present/export/terms.h"
#include "present/export/writers.h"

#include <inttypes.h>

static const char preamble[] =
    "/* CTF 1.8 */\n\n"
    "typealias integer { size = 8; align = 8; signed = false; } := u8;\n"
    "typealias integer { size = 32; align = 8; signed = false; } := u32;\n"
    "typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := i64;\n"
    "typealias integer { size = 64; align = 8; signed = false; base = 16; } := address;\n"
    "typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;\n\n"
    "trace {\n"
    "    major = 1;\n"
    "    minor = 8;\n"
    "    byte_order = le;\n"
    "    packet.header := struct { u32 magic; };\n"
    "};\n\n"
    "clock { name = run; description = \"Since the start of the trace\"; freq = 1000000000; };\n"
    "typealias integer { size = 64; align = 8; signed = false; map = clock.run.value; } := ns;\n\n"
    "stream {\n"
    "    packet.context := struct {\n"
    "        u64 packet_size; u64 content_size; ns timestamp_begin; ns timestamp_end;\n"
    "    };\n"
    "    event.header := struct { u32 id; ns timestamp; };\n"
    "};\n\n";

#define PACKET_MAGIC UINT32_C(0xc1fc1fc1)

enum { PACKET_HEADER_SIZE = 4 + 4 * 8, EVENT_HEADER_SIZE = 4 + 2 * 8 };

struct ctf {
    struct track_writer writer;
    FILE *metadata;
    GHashTable *classes; /* from the GBytes of a shape to its id */
    GArray *shape;       /* of uint32_t: room for that of the latest event */
    GArray *recent;      /* of struct recent_class, by the number of a name */
    struct term *duration_key;
    uint64_t packet_ns;
    uint64_t latest_ns;
};

struct recent_class {
    const uint32_t *shape;
    size_t size;
    uint32_t id;
};

/* babeltrace2 prints names as they are, so they are first made safe for a terminal. */
static void print_quoted(FILE *out, const char *text) {
    g_autofree char *safe = escape_string(text, ESCAPE_BARE);
    g_autofree char *quoted = escape_string(safe, ESCAPE_QUOTED);
    fprintf(out, "\"%s\"", quoted);
}

/* Readers drop one leading underscore, which is what lets a field be called after a keyword. */
static void describe_field(FILE *out, GHashTable *taken, const struct argument *argument) {
    static const char *const types[] = {
        [FORM_UNSIGNED] = "u64", [FORM_SIGNED] = "i64",      [FORM_REAL] = "f64",
        [FORM_BOOLEAN] = "u8",   [FORM_ADDRESS] = "address", [FORM_TEXT] = "string"};
    g_autofree char *name = g_strdup(argument->key->text);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    const char *apart = name_apart(taken, name);
    fprintf(out, "        %s _%s;\n", types[argument->form], apart);
    /* babeltrace2 compares a name that still has its underscore with those that have lost theirs.
     */
    if (*apart == '_') {
        g_hash_table_add(taken, g_strdup(apart + 1));
    }
}

static void describe_class(FILE *out, uint32_t id, const struct instant *instant) {
    static const char *const keywords_with_underscore[] = {"Bool", "Complex", "Imaginary"};
    const char *category = instant->heading.category->text;
    g_autofree char *name = g_strdup_printf("%.*s:%s", (int)strcspn(category, ","), category,
                                            instant->heading.name->text);
    fprintf(out, "\nevent {\n    id = %" PRIu32 ";\n    name = ", id);
    print_quoted(out, name);
    fputs(instant->heading.thread ? ";\n    context := struct { u64 thread; };\n" : ";\n", out);
    fputs("    fields := struct {\n", out);
    g_autoptr(GHashTable) taken = string_set_new();
    for (size_t index = 0; index < G_N_ELEMENTS(keywords_with_underscore); index++) {
        name_apart(taken, keywords_with_underscore[index]);
    }
    for (uint32_t index = 0; index < instant->argument_count; index++) {
        describe_field(out, taken, &instant->arguments[index]);
    }
    fputs("    };\n};\n", out);
}

static struct recent_class find_class(struct ctf *ctf, const uint32_t *shape, size_t size,
                                      const struct instant *instant) {
    g_autoptr(GBytes) wanted = g_bytes_new(shape, size);
    void *key = NULL;
    void *id = NULL;
    if (!g_hash_table_lookup_extended(ctf->classes, wanted, &key, &id)) {
        key = g_bytes_ref(wanted);
        id = GUINT_TO_POINTER(g_hash_table_size(ctf->classes));
        g_hash_table_insert(ctf->classes, key, id);
        describe_class(ctf->metadata, GPOINTER_TO_UINT(id), instant);
    }
    return (struct recent_class){g_bytes_get_data(key, NULL), size, GPOINTER_TO_UINT(id)};
}

static uint32_t class_of(struct ctf *ctf, const struct instant *instant) {
    const uint32_t name = instant->heading.name->number;
    const guint length = 3 + 2 * instant->argument_count;
    if (length > ctf->shape->len || name >= ctf->recent->len) {
        g_array_set_size(ctf->shape, MAX(ctf->shape->len, length));
        g_array_set_size(ctf->recent, MAX(ctf->recent->len, name + 1));
    }
    uint32_t *shape = &g_array_index(ctf->shape, uint32_t, 0);
    uint32_t *next = shape;
    *next++ = name;
    *next++ = instant->heading.category->number;
    *next++ = instant->heading.thread != NULL;
    for (uint32_t index = 0; index < instant->argument_count; index++) {
        *next++ = instant->arguments[index].key->number;
        *next++ = instant->arguments[index].form;
    }
    const size_t size = length * sizeof *shape;
    struct recent_class *recent = &g_array_index(ctf->recent, struct recent_class, name);
    if (recent->size != size || memcmp(recent->shape, shape, size) != 0) {
        *recent = find_class(ctf, shape, size, instant);
    }
    return recent->id;
}

static inline char *write_integer(char *out, uint64_t value, size_t size) {
    value = GUINT64_TO_LE(value);
    return buffer_copy(out, &value, size);
}

static void add_instant(struct track_writer *writer, const struct instant *instant) {
    struct ctf *ctf = (struct ctf *)writer;
    const size_t skipped = writer->buffer.used ? 0 : PACKET_HEADER_SIZE;
    const size_t size = EVENT_HEADER_SIZE + instant->argument_count * sizeof(uint64_t);
    char *out = buffer_room(&writer->buffer, skipped + size + instant->text_length) + skipped;
    /* Time cannot go back in a stream, so a remark on the past is dated when it is made. */
    ctf->latest_ns = MAX(ctf->latest_ns, instant->time_ns);
    out = write_integer(write_integer(out, class_of(ctf, instant), 4), ctf->latest_ns, 8);
    if (instant->heading.thread) {
        out = write_integer(out, instant->heading.thread->id, 8);
    }
    for (uint32_t index = 0; index < instant->argument_count; index++) {
        const struct argument *argument = &instant->arguments[index];
        if (argument->form == FORM_TEXT) {
            out = write_integer(mempcpy(out, argument->text, argument->length), 0, 1);
        } else if (argument->form == FORM_BOOLEAN) {
            out = write_integer(out, argument->number != 0, 1);
        } else {
            out = write_integer(out, argument->number, 8);
        }
    }
    buffer_commit(&writer->buffer, out);
}

static void add_slice(struct track_writer *writer, const struct track_slice *slice) {
    const struct argument duration = {((struct ctf *)writer)->duration_key, FORM_UNSIGNED,
                                      .number = slice->end_ns - slice->begin_ns};
    add_instant(writer, &(struct instant){slice->heading, slice->end_ns, &duration, 1, 0});
}

static void add_sample(struct track_writer *writer, const struct sample *sample) {
    add_instant(writer, &(struct instant){sample->heading, sample->time_ns, &sample->value, 1, 0});
}

static void seal(struct track_writer *writer, G_GNUC_UNUSED bool last) {
    struct ctf *ctf = (struct ctf *)writer;
    const uint64_t bits = 8 * (uint64_t)writer->buffer.used;
    if (bits) {
        char *out = write_integer(writer->buffer.bytes, PACKET_MAGIC, 4);
        out = write_integer(write_integer(out, bits, 8), bits, 8);
        write_integer(write_integer(out, ctf->packet_ns, 8), ctf->latest_ns, 8);
        ctf->packet_ns = ctf->latest_ns;
    }
}

static void clear(struct track_writer *writer) {
    struct ctf *ctf = (struct ctf *)writer;
    g_hash_table_unref(ctf->classes);
    g_array_unref(ctf->shape);
    g_array_unref(ctf->recent);
    g_free(ctf->duration_key);
}

static void describe_trace(FILE *out, const struct trace *trace) {
    g_autofree char *name = tracks_process_name(trace);
    fprintf(out, "%senv {\n    tracer_name = \"tickmark\";\n    procname = ", preamble);
    print_quoted(out, name);
    if (trace->pid == tracks_pid(trace)) {
        fprintf(out, ";\n    vpid = %" PRIu64, trace->pid);
    }
    fputs(";\n};\n", out);
}

struct track_writer *ctf_writer_new(const struct trace *trace, FILE *metadata) {
    static const char duration[] = "duration_ns";
    struct ctf *ctf = g_new(struct ctf, 1);
    *ctf = (struct ctf){
        .writer = {.add_instant = add_instant,
                   .end_slice = add_slice,
                   .add_sample = add_sample,
                   .seal = seal,
                   .clear = clear},
        .metadata = metadata,
        .classes =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .shape = g_array_new(false, false, sizeof(uint32_t)),
        .recent = g_array_new(false, true, sizeof(struct recent_class)),
        .duration_key = g_malloc0(sizeof(struct term) + sizeof duration),
    };
    memcpy(ctf->duration_key->text, duration, sizeof duration);
    describe_trace(metadata, trace);
    return &ctf->writer;
}
