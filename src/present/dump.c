/* All that is the same from line to line is escaped once, into pieces. A line is then a few copies
   and numbers, written into room that was checked beforehand. */
#include "present/dump.h"

#include "analyse/labels.h"
#include "present/digits.h"
#include "present/escape.h"

#include <inttypes.h>
#include <math.h>

enum {
    BUFFER_SIZE = 64 * 1024,
    PIECE_STEP = 32,             /* a piece is copied as at least this many bytes */
    SPARE_ROOM = 2 * PIECE_STEP, /* for a time, a number or punctuation, and what a copy overruns */
    SECONDS_WIDTH = 4,
    ROLE_COUNT = ROLE_RECORDING + 1,
};

#define CUT_MARK "…"
#define WRITE_LITERAL(out, literal)                                                                \
    ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

struct piece {
    char *bytes; /* padded by a step; NULL until it is made */
    size_t length;
};

struct type_form {
    bool wanted;
    uint32_t field_count;
    struct piece heads[ROLE_COUNT];
    size_t fields_room; /* for all but their texts */
    struct piece field_names[];
};

struct thread_form {
    bool wanted;
    struct piece piece;
};

struct dump {
    const struct trace *trace;
    const struct filter *filter;
    bool json;
    FILE *out;
    GPtrArray *types; /* of struct type_form, or NULL */
    GArray *threads;  /* of struct thread_form */
    GHashTable *labels;
    bool any_labels;
    uint64_t tenth_ns;  /* the start of the tenth of a second that the last line was in */
    struct piece tenth; /* all but the last eight digits of its times */
    char *buffer;
    size_t used;
    size_t capacity;
};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_BEGIN] = "begin",
    [ROLE_NEXT] = "next",
    [ROLE_END] = "end",
    [ROLE_GAUGE] = "gauge",
    [ROLE_COLLECTION] = "collection",
    [ROLE_MARK] = "mark",
    [ROLE_LABEL] = "label",
    [ROLE_THREAD_NAME] = "thread_name",
    [ROLE_COUNTER] = "counter",
    [ROLE_SNAPSHOT] = "snapshot",
    [ROLE_SURVIVORS] = "survivors",
    [ROLE_OVERHEAD] = "overhead",
    [ROLE_GAP] = "gap",
    [ROLE_RECORDING] = "recording",
};

G_GNUC_PRINTF(1, 2) static struct piece piece_new(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t length = strlen(text);
    return (struct piece){memcpy(g_malloc0(length + PIECE_STEP), text, length), length};
}

static inline char *write_piece(char *out, struct piece piece) {
    memcpy(out, piece.bytes, PIECE_STEP);
    if (G_UNLIKELY(piece.length > PIECE_STEP)) {
        memcpy(out, piece.bytes, piece.length);
    }
    return out + piece.length;
}

static void free_type_form(void *element) {
    struct type_form *form = element;
    if (!form) {
        return;
    }
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        g_free(form->heads[role].bytes);
    }
    for (uint32_t index = 0; index < form->field_count; index++) {
        g_free(form->field_names[index].bytes);
    }
    g_free(form);
}

static void clear_thread_form(void *form) { g_free(((struct thread_form *)form)->piece.bytes); }

static void set_tenth(struct dump *dump, uint64_t time_ns) {
    uint64_t tenths = time_ns / EIGHT_DIGITS;
    dump->tenth_ns = tenths * EIGHT_DIGITS;
    g_free(dump->tenth.bytes);
    dump->tenth = piece_new("%*" PRIu64 ".%" PRIu64, SECONDS_WIDTH, tenths / 10, tenths % 10);
}

struct dump *dump_new(const struct trace *trace, const struct filter *filter, enum dump_style style,
                      FILE *out) {
    struct dump *dump = g_new(struct dump, 1);
    *dump = (struct dump){
        .trace = trace,
        .filter = filter,
        .json = style == DUMP_JSON,
        .out = out,
        .types = g_ptr_array_new_with_free_func(free_type_form),
        .threads = g_array_new(false, true, sizeof(struct thread_form)),
        .labels = labels_new(),
        .buffer = g_malloc(2 * BUFFER_SIZE),
        .capacity = 2 * BUFFER_SIZE,
    };
    g_array_set_clear_func(dump->threads, clear_thread_form);
    set_tenth(dump, 0);
    return dump;
}

void dump_free(struct dump *dump) {
    g_ptr_array_unref(dump->types);
    g_array_unref(dump->threads);
    g_hash_table_unref(dump->labels);
    g_free(dump->tenth.bytes);
    g_free(dump->buffer);
    g_free(dump);
}

static char *escape_name(const struct dump *dump, const char *name) {
    return escape_string(name, dump->json ? ESCAPE_QUOTED : ESCAPE_BARE);
}

static struct type_form *make_type_form(struct dump *dump, const struct record_type *type) {
    struct type_form *form = g_malloc0(sizeof *form + type->field_count * sizeof(struct piece));
    form->wanted = filter_passes_type(dump->filter, type);
    form->field_count = type->field_count;
    for (uint32_t index = 0; index < type->field_count; index++) {
        g_autofree char *name = escape_name(dump, type->fields[index].name);
        form->field_names[index] = piece_new(dump->json ? "\"%s\":" : "%s=", name);
        form->fields_room += form->field_names[index].length + SPARE_ROOM;
    }
    if (type->index >= dump->types->len) {
        g_ptr_array_set_size(dump->types, (int)type->index + 1);
    }
    dump->types->pdata[type->index] = form;
    return form;
}

static inline struct type_form *type_form_of(struct dump *dump, const struct record_type *type) {
    void *form = type->index < dump->types->len ? dump->types->pdata[type->index] : NULL;
    return form ? form : make_type_form(dump, type);
}

static struct piece make_head(const struct dump *dump, const struct record *record) {
    g_autofree char *name = escape_name(dump, record->type->name);
    const char *role = role_names[record->role];
    if (dump->json) {
        return role ? piece_new("\"name\":\"%s\",\"role\":\"%s\",\"fields\":{", name, role)
                    : piece_new("\"name\":\"%s\",\"fields\":{", name);
    }
    return role && strcmp(role, name) != 0 ? piece_new("%s %s ", role, name)
                                           : piece_new("%s ", name);
}

static void name_thread(struct dump *dump, uint32_t index, const char *name) {
    if (index >= dump->threads->len) {
        g_array_set_size(dump->threads, index + 1);
    }
    struct thread_form *form = &g_array_index(dump->threads, struct thread_form, index);
    uint64_t id = trace_thread(dump->trace, index)->id;
    g_free(form->piece.bytes);
    form->wanted = filter_passes_thread(dump->filter, id, name);
    if (dump->json) {
        form->piece = piece_new(",\"thread\":%" PRIu64 ",", id);
    } else {
        g_autofree char *shown = escape_name(dump, name ? name : "");
        form->piece = piece_new(" [%" PRIu64 "%s%s] ", id, name ? " " : "", shown);
    }
}

static inline const struct thread_form *thread_form_of(struct dump *dump, uint32_t index) {
    if (index >= dump->threads->len ||
        !g_array_index(dump->threads, struct thread_form, index).piece.bytes) {
        name_thread(dump, index, trace_thread(dump->trace, index)->name);
    }
    return &g_array_index(dump->threads, struct thread_form, index);
}

/* The buffer grows, rather than being written out, so that only whole lines ever leave it. */
static inline char *make_room(struct dump *dump, char *out, size_t size) {
    size_t used = (size_t)(out - dump->buffer);
    if (G_LIKELY(size <= dump->capacity - used)) {
        return out;
    }
    dump->capacity = 2 * (used + size);
    dump->buffer = g_realloc(dump->buffer, dump->capacity);
    return dump->buffer + used;
}

/* `marks` are what go round it in a line of text. `rest` is the room that must be left after it. */
static char *write_text(struct dump *dump, char *out, const struct text *text, const char *marks,
                        size_t rest) {
    if (!text->bytes) {
        return WRITE_LITERAL(out, "null");
    }
    out = make_room(dump, out, (size_t)text->length * ESCAPE_GROWTH + rest);
    marks = dump->json ? "\"\"" : marks;
    if (*marks) {
        *out++ = marks[0];
    }
    out = escape_write(out, text->bytes, text->length, *marks == '"' ? ESCAPE_QUOTED : ESCAPE_BARE);
    if (text->cut) {
        out = WRITE_LITERAL(out, CUT_MARK);
    }
    if (*marks) {
        *out++ = marks[1];
    }
    return out;
}

static char *write_word(struct dump *dump, char *out, const char *word, size_t rest) {
    return write_text(dump, out, &(struct text){word, (uint32_t)strlen(word), false}, "", rest);
}

static inline char *write_address(const struct dump *dump, char *out, uint64_t address) {
    *out = '"';
    out = WRITE_LITERAL(out + dump->json, "0x");
    out = digits_write_hexadecimal(out, address);
    *out = '"';
    return out + dump->json;
}

static inline char *write_value(struct dump *dump, char *out, const struct field *field,
                                union value value, bool labelled, size_t rest) {
    switch (field->type) {
    case FIELD_ADDRESS: {
        const struct text *label = labelled ? labels_find(dump->labels, value.number) : NULL;
        return label ? write_text(dump, out, label, "<>", rest)
                     : write_address(dump, out, value.number);
    }
    case FIELD_SIGNED:
        return digits_write_signed(out, value.signed_number);
    case FIELD_REAL:
        if (isfinite(value.real)) {
            return digits_write_real(out, value.real);
        }
        return write_word(dump, out,
                          isnan(value.real) ? "nan"
                          : value.real < 0  ? "-inf"
                                            : "inf",
                          rest);
    case FIELD_BOOLEAN:
        return value.number ? WRITE_LITERAL(out, "true") : WRITE_LITERAL(out, "false");
    case FIELD_TEXT:
        return write_text(dump, out, value.text, "\"\"", rest);
    case FIELD_ROWS:
        return digits_write_unsigned(out, value.rows->len);
    case FIELD_CHOICE:
        if (value.number < field->choices->len) {
            return write_word(dump, out, field->choices->pdata[value.number], rest);
        }
        break;
    default:
        break;
    }
    return digits_write_unsigned(out, value.number);
}

static inline char *write_seconds(struct dump *dump, char *out, uint64_t time_ns) {
    if (G_UNLIKELY(time_ns - dump->tenth_ns >= EIGHT_DIGITS)) {
        set_tenth(dump, time_ns);
    }
    uint64_t rest_ns = time_ns - dump->tenth_ns;
    return digits_write_eight(write_piece(out, dump->tenth), rest_ns);
}

static inline void write_record(struct dump *dump, const struct record *record,
                                struct type_form *form, struct piece thread) {
    struct piece *head = &form->heads[record->role];
    if (!head->bytes) {
        *head = make_head(dump, record);
    }
    bool json = dump->json;
    size_t rest = form->fields_room + SPARE_ROOM;
    char *out = make_room(dump, dump->buffer + dump->used,
                          SPARE_ROOM + thread.length + head->length + rest);
    out = json ? digits_write_unsigned(WRITE_LITERAL(out, "{\"time_ns\":"), record->time_ns)
               : write_seconds(dump, out, record->time_ns);
    out = write_piece(write_piece(out, thread), *head);

    const struct field *fields = record->type->fields;
    const union value *values = record->values;
    bool labelled = dump->any_labels && record->role != ROLE_LABEL;
    bool may_lack_figures = record->role == ROLE_COLLECTION || record->role == ROLE_SNAPSHOT;
    for (uint32_t index = 0, count = form->field_count; index < count; index++) {
        if (may_lack_figures && fields[index].type != FIELD_TEXT &&
            values[index].number == FIGURE_UNKNOWN) {
            continue;
        }
        out = write_piece(out, form->field_names[index]);
        out = write_value(dump, out, &fields[index], values[index], labelled, rest);
        *out++ = json ? ',' : ' ';
    }
    /* The line's end replaces the last separator. */
    out = json ? WRITE_LITERAL(out - (out[-1] == ','), "}}\n") : WRITE_LITERAL(out - 1, "\n");
    dump->used = (size_t)(out - dump->buffer);
}

static void follow_names(struct dump *dump, const struct record *record) {
    if (record->role == ROLE_LABEL) {
        labels_apply(dump->labels, record);
        dump->any_labels = g_hash_table_size(dump->labels) > 0;
    } else if (record->role == ROLE_THREAD_NAME) {
        const struct text *text = record->values[0].text;
        g_autofree char *name = g_strndup(text->bytes, text->length);
        name_thread(dump, record->thread, name);
    }
}

static bool write_buffer(struct dump *dump) {
    size_t used = dump->used;
    dump->used = 0;
    return fwrite(dump->buffer, 1, used, dump->out) == used;
}

bool dump_add(struct dump *dump, const struct record *batch, size_t count) {
    const struct filter *filter = dump->filter;
    bool by_address = filter_has_addresses(filter);
    for (const struct record *record = batch; record < batch + count; record++) {
        follow_names(dump, record);
        if (!filter_passes_time(filter, record->time_ns)) {
            continue;
        }
        struct type_form *type = type_form_of(dump, record->type);
        const struct thread_form *thread = thread_form_of(dump, record->thread);
        if (!type->wanted || !thread->wanted ||
            (by_address && !filter_finds_address(filter, record, dump->labels))) {
            continue;
        }
        write_record(dump, record, type, thread->piece);
        if (dump->used >= BUFFER_SIZE && !write_buffer(dump)) {
            return false;
        }
    }
    return true;
}

bool dump_flush(struct dump *dump) { return write_buffer(dump) && fflush(dump->out) == 0; }
