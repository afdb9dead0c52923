#include "read/tmk/types.h"

enum { ANY_COUNT = -1 };

struct class {
    const char *name;
    enum role role;
    int field_count;
    uint16_t text_fields; /* a bit for each, unless there may be any count */
    enum phase_style phase;
    enum cell_class cells;
    uint32_t summed_bins;
    enum instrument instrument;
};

static const struct class classes[] = {
    {.name = "event", .role = ROLE_EVENT, .field_count = ANY_COUNT},
    {.name = "gauge", .role = ROLE_GAUGE, .field_count = 1},
    {.name = "phase", .role = ROLE_BEGIN, .phase = PHASE_PLAIN},
    {.name = "pause", .role = ROLE_BEGIN, .phase = PHASE_PAUSE},
    {.name = "concurrent", .role = ROLE_BEGIN, .phase = PHASE_CONCURRENT},
    {.name = "stopping", .role = ROLE_BEGIN, .phase = PHASE_STOPPING},
    {.name = "collection",
     .role = ROLE_COLLECTION,
     .field_count = COLLECTION_FIELD_COUNT,
     .text_fields = 1 << COLLECTION_REASON},
    {.name = "mark", .role = ROLE_MARK, .field_count = 1, .text_fields = 1},
    {.name = "counter", .cells = CELLS_COUNTER, .summed_bins = 1},
    {.name = "total", .cells = CELLS_TOTAL, .summed_bins = 1},
    {.name = "histogram", .cells = CELLS_HISTOGRAM, .summed_bins = 1},
    {.name = "log_histogram", .cells = CELLS_LOG_HISTOGRAM, .summed_bins = 1},
    {.name = "class", .cells = CELLS_CLASS, .summed_bins = WORD_USE_COUNT},
    {.name = "sizes", .cells = CELLS_SIZES, .summed_bins = SIZE_BUCKET_COUNT},
    {.name = "code", .instrument = INSTRUMENT_CODE},
    {.name = "calls", .instrument = INSTRUMENT_CALLS},
    {.name = "heap", .instrument = INSTRUMENT_HEAP},
};

static const struct {
    const char *name;
    enum field_type type;
} field_types[] = {
    {"i64", FIELD_SIGNED},  {"f64", FIELD_REAL},      {"bool", FIELD_BOOLEAN},
    {"bytes", FIELD_BYTES}, {"ptr", FIELD_ADDRESS},   {"addr", FIELD_ADDRESS},
    {"str", FIELD_TEXT},    {"interned", FIELD_TEXT}, {"enum", FIELD_CHOICE},
};

static const struct class *class_named(struct slice name) {
    for (size_t index = 0; index < G_N_ELEMENTS(classes); index++) {
        if (tmk_slice_is(name, classes[index].name)) {
            return &classes[index];
        }
    }
    return NULL;
}

static enum field_type field_type_named(struct slice name) {
    for (size_t index = 0; index < G_N_ELEMENTS(field_types); index++) {
        if (tmk_slice_is(name, field_types[index].name)) {
            return field_types[index].type;
        }
    }
    return FIELD_UNSIGNED;
}

static char *copy(struct slice slice) { return g_strndup(slice.bytes, slice.length); }

/* The analysis relies on each role having the fields that the model gives it. */
static bool suits(const struct class *class, struct declaration declaration) {
    if (class->cells) {
        return tmk_declaration_cells(&declaration) != 0;
    }
    if (declaration.field_count > FIELD_LIMIT || class->field_count == ANY_COUNT) {
        return declaration.field_count <= FIELD_LIMIT;
    }
    unsigned texts = 0;
    for (uint32_t index = 0; index < declaration.field_count; index++) {
        const struct declared_field field = tmk_declaration_next_field(&declaration.fields);
        texts |= (unsigned)(field_type_named(field.type) == FIELD_TEXT) << index;
    }
    return declaration.field_count == (uint32_t) class->field_count && texts == class->text_fields;
}

static void add_field(struct declared_type *declared, struct declared_field field) {
    struct record_type *type = declared->type;
    const uint32_t index = type->field_count;
    g_autofree char *name = copy(field.name);
    record_type_add_field(type, name, field_type_named(field.type));
    declared->has_texts |= type->fields[index].type == FIELD_TEXT;
    declared->copied_fields |= (uint16_t)(tmk_slice_is(field.type, "str") << index);
    while (type->fields[index].choices && field.choices.length) {
        g_ptr_array_add(type->fields[index].choices, copy(tmk_slice_take(&field.choices, ',')));
    }
}

/* The fields of such a declaration are parameters, and those of its type are a sample's. */
static void describe_cells(struct declared_type *declared, const struct class *class,
                           const struct declaration *declaration) {
    const struct slice group = tmk_declaration_parameter(declaration, "group");
    declared->cells = (struct cell_layout){class->cells, tmk_declaration_cells(declaration),
                                           tmk_declaration_number(declaration, "width")};
    declared->type->group = group.length ? copy(group) : NULL;
    declared->type->summed_bins = class->summed_bins;
    record_type_add_field(declared->type, "bin", FIELD_UNSIGNED);
    record_type_add_field(declared->type, "total", FIELD_UNSIGNED);
}

struct declared_type types_declare(struct trace *trace, struct slice text) {
    struct declaration declaration = tmk_declaration_parse(text);
    const struct class *class = class_named(declaration.class);
    if (!class || !suits(class, declaration)) {
        return (struct declared_type){.malformed = class != NULL};
    }
    g_autofree char *name = copy(declaration.name);
    g_autofree char *kind = copy(declaration.kind);
    g_autofree char *description = copy(declaration.description);
    struct declared_type declared = {
        .type = trace_add_type(trace, name, kind, description),
        .role = class->role,
        .instrument = class->instrument,
    };
    declared.type->phase = class->phase;
    declared.type->is_event = class->field_count == ANY_COUNT;
    if (class->cells) {
        describe_cells(&declared, class, &declaration);
        return declared;
    }
    for (uint32_t index = 0; index < declaration.field_count; index++) {
        add_field(&declared, tmk_declaration_next_field(&declaration.fields));
    }
    return declared;
}
