#include "read/tmk/definitions.h"

#include "read/tmk/fields.h"

struct string {
    struct text text;
    char bytes[];
};

static struct meaning *define(struct definitions *definitions, uint32_t header,
                              struct meaning meaning) {
    meaning.header = header;
    definitions->meanings[header >> 16] = meaning;
    return &definitions->meanings[header >> 16];
}

static void ignore(struct definitions *definitions, uint32_t number) {
    for (enum variant variant = VARIANT_TIMED; variant <= VARIANT_NEXT; variant++) {
        definitions->meanings[number << 2 | variant].treatment = TREAT_AS_IGNORED;
    }
}

static struct record_type *define_built_in(struct definitions *definitions, uint32_t header,
                                           enum role role, const char *name,
                                           const char *description) {
    struct record_type *type =
        name ? trace_add_type(definitions->trace, name, "tickmark", description) : NULL;
    define(definitions, header,
           (struct meaning){.type = type, .treatment = TREAT_AS_BUILT_IN, .role = (uint8_t)role});
    return type;
}

static void set_kind(struct record_type *type, const char *kind) {
    g_free(type->kind);
    type->kind = g_strdup(kind);
}

static void define_all_built_in(struct definitions *definitions) {
    for (uint32_t number = 0; number < RECORD_FIRST_DECLARED; number++) {
        ignore(definitions, number);
    }
    struct record_type *type =
        define_built_in(definitions, record_header(RECORD_LABEL, VARIANT_TIMED, 3), ROLE_LABEL,
                        "label", "An address was given a name");
    record_type_add_field(type, "address", FIELD_ADDRESS);
    record_type_add_field(type, "text", FIELD_TEXT);

    type = define_built_in(definitions, record_header(RECORD_THREAD_NAME, VARIANT_TIMED, 2),
                           ROLE_THREAD_NAME, "thread_name", "A thread was given a name");
    record_type_add_field(type, "text", FIELD_TEXT);

    type = define_built_in(definitions, record_header(RECORD_OVERHEAD, VARIANT_TIMED, 1),
                           ROLE_OVERHEAD, "overhead", "The thread did the recorder's work");
    record_type_add_field(type, "nanoseconds", FIELD_NANOSECONDS);

    type = define_built_in(definitions, record_header(RECORD_RECORDING, VARIANT_TIMED, 3),
                           ROLE_RECORDING, "recording", "Recording was paused or resumed");
    record_type_add_field(type, "running", FIELD_BOOLEAN);
    record_type_add_field(type, "phases", FIELD_BOOLEAN);

    type = define_built_in(definitions, record_header(RECORD_SNAPSHOT, VARIANT_TIMED, 2),
                           ROLE_SNAPSHOT, "snapshot", "What was live, by site");
    record_type_add_field(type, "label", FIELD_TEXT);
    record_type_add_field(type, "live_bytes", FIELD_BYTES);
    record_type_add_field(type, "live_blocks", FIELD_UNSIGNED);
    record_type_add_field(type, "rows", FIELD_ROWS);
    set_kind(type, "heap");

    type = define_built_in(definitions, record_header(RECORD_SURVIVORS, VARIANT_TIMED, 1),
                           ROLE_SURVIVORS, "survivors", "What survived a collection, by site");
    record_type_add_field(type, "survived_bytes", FIELD_BYTES);
    record_type_add_field(type, "promoted_bytes", FIELD_BYTES);
    record_type_add_field(type, "rows", FIELD_ROWS);
    set_kind(type, "heap");

    define_built_in(definitions, record_header(RECORD_SAMPLE, VARIANT_UNTIMED, 2), ROLE_COUNTER,
                    NULL, NULL);
    define_built_in(definitions, record_header(RECORD_THREAD, VARIANT_TIMED, 1), ROLE_EVENT, NULL,
                    NULL);
    definitions->gap = trace_add_type(definitions->trace, "gap", "tickmark", "Records are missing");
}

struct definitions *definitions_new(struct trace *trace) {
    struct definitions *definitions = g_new0(struct definitions, 1);
    definitions->trace = trace;
    definitions->strings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    definitions->places = g_array_new(false, true, sizeof(struct defined_place));
    definitions->warnings = g_array_new(false, false, sizeof(struct defined_warning));
    definitions->cell_ranges = g_array_new(false, false, sizeof(struct cell_range));
    define_all_built_in(definitions);
    return definitions;
}

void definitions_free(struct definitions *definitions) {
    g_hash_table_unref(definitions->strings);
    g_array_unref(definitions->places);
    g_array_unref(definitions->warnings);
    g_array_unref(definitions->cell_ranges);
    g_free(definitions);
}

static bool add_cells(struct definitions *definitions, struct declared_type declared,
                      uint64_t first) {
    if (first > CELL_LIMIT - declared.cells.count) {
        return false;
    }
    const struct cell_range range = {declared.type, (uint32_t)first, declared.cells};
    g_array_append_val(definitions->cell_ranges, range);
    for (uint32_t cell = range.first; cell < range.first + range.layout.count; cell++) {
        definitions->range_by_cell[cell] = (uint16_t)definitions->cell_ranges->len;
    }
    return true;
}

static void add_meanings(struct definitions *definitions, struct declared_type declared,
                         uint32_t number) {
    const uint32_t fields = declared.type->field_count;
    const struct meaning meaning = {
        .type = declared.type,
        .treatment = declared.has_texts ? TREAT_AS_TEXTS : TREAT_AS_NUMBERS,
        .role = (uint8_t)declared.role,
        .copied_fields = declared.copied_fields,
    };
    define(definitions, record_header(number, VARIANT_TIMED, fields), meaning);
    if (declared.type->phase) {
        define(definitions, record_header(number, VARIANT_END, fields), meaning)->role = ROLE_END;
        define(definitions, record_header(number, VARIANT_NEXT, fields), meaning)->role = ROLE_NEXT;
    } else {
        define(definitions, record_header(number, VARIANT_UNTIMED, fields), meaning);
    }
}

static bool add_type(struct definitions *definitions, const uint64_t *fields, struct tail tail) {
    const uint64_t number = fields[0];
    struct text text;
    if (number < RECORD_FIRST_DECLARED || number >= RECORD_NUMBER_LIMIT ||
        !tail_take(&tail, fields[2], &text) || !text.bytes) {
        return false;
    }
    if (definitions->declared[number]) {
        return true;
    }
    const struct declared_type declared =
        types_declare(definitions->trace, (struct slice){text.bytes, text.length});
    if (!declared.type) {
        ignore(definitions, (uint32_t)number);
        return !declared.malformed;
    }
    definitions->declared[number] = declared.type;
    declared.type->switched_off = definitions->switched_off[number];
    if (declared.instrument) {
        definitions->instruments[declared.instrument] = declared.type;
        return true;
    }
    if (declared.cells.count) {
        return add_cells(definitions, declared, fields[1]);
    }
    add_meanings(definitions, declared, (uint32_t)number);
    return true;
}

static bool add_string(struct definitions *definitions, const uint64_t *fields, struct tail tail) {
    struct text text;
    if (fields[0] > UINT32_MAX || !tail_take(&tail, fields[1], &text) || !text.bytes) {
        return false;
    }
    if (g_hash_table_contains(definitions->strings, GUINT_TO_POINTER(fields[0]))) {
        return true;
    }
    struct string *string = g_malloc(sizeof *string + text.length);
    string->text = text;
    string->text.bytes = memcpy(string->bytes, text.bytes, text.length);
    g_hash_table_insert(definitions->strings, GUINT_TO_POINTER(fields[0]), string);
    return true;
}

static bool switch_off(struct definitions *definitions, uint64_t number) {
    if (number >= RECORD_NUMBER_LIMIT) {
        return false;
    }
    definitions->switched_off[number] = true;
    if (definitions->declared[number]) {
        definitions->declared[number]->switched_off = true;
    }
    return true;
}

static bool add_warning(struct definitions *definitions, uint64_t word) {
    const uint32_t number = (uint32_t)word;
    const struct text *text = number ? definitions_string(definitions, number) : NULL;
    if (text) {
        const struct defined_warning warning = {text, (uint32_t)(word >> 32)};
        g_array_append_val(definitions->warnings, warning);
    }
    return text != NULL;
}

static bool add_place(struct definitions *definitions, const uint64_t *fields) {
    if (fields[0] < FIRST_RECORDED_PLACE || fields[0] >= PLACE_LIMIT) {
        return false;
    }
    GArray *places = definitions->places;
    g_array_set_size(places, MAX(places->len, (guint)fields[0] + 1));
    struct defined_place *place = &g_array_index(places, struct defined_place, fields[0]);
    place->defined = true;
    memcpy(&place->fields, fields + 1, sizeof place->fields);
    return true;
}

static bool add_code(struct definitions *definitions, uint64_t cell, uint64_t place) {
    if (cell < FIRST_DECLARED_CELL || cell >= CELL_LIMIT - 1 || place >= PLACE_LIMIT) {
        return false;
    }
    definitions->code_by_cell[cell] = (uint32_t)place + 1;
    definitions->has_code = true;
    return true;
}

void definitions_add(struct definitions *definitions, const uint64_t *record) {
    const uint32_t shape = record_shape(record);
    const uint64_t *fields = record_fields(record);
    bool fine = header_number(shape) > RECORD_SWITCHED_OFF;
    if (shape == record_header(RECORD_TYPE, VARIANT_UNTIMED, 3)) {
        fine = add_type(definitions, fields, record_tail(record));
    } else if (shape == record_header(RECORD_STRING, VARIANT_UNTIMED, 2)) {
        fine = add_string(definitions, fields, record_tail(record));
    } else if (shape == record_header(RECORD_SWITCHED_OFF, VARIANT_UNTIMED, 1)) {
        fine = switch_off(definitions, fields[0]);
    } else if (shape == record_header(RECORD_WARNING, VARIANT_UNTIMED, 1)) {
        fine = add_warning(definitions, fields[0]);
    } else if (shape == record_header(RECORD_PLACE, VARIANT_UNTIMED, 6)) {
        fine = add_place(definitions, fields);
    } else if (shape == record_header(RECORD_CODE, VARIANT_UNTIMED, 2)) {
        fine = add_code(definitions, fields[0], fields[1]);
    }
    definitions->missing |= !fine;
}

const struct text *definitions_string(const struct definitions *definitions, uint64_t number) {
    static const struct text null = {0};
    if (!number || number > UINT32_MAX) {
        return number ? NULL : &null;
    }
    const struct string *string =
        g_hash_table_lookup(definitions->strings, GUINT_TO_POINTER(number));
    return string ? &string->text : NULL;
}

const struct cell_range *definitions_cell(const struct definitions *definitions, uint64_t cell) {
    const uint32_t range = cell < CELL_LIMIT ? definitions->range_by_cell[cell] : 0;
    return range ? &g_array_index(definitions->cell_ranges, struct cell_range, range - 1) : NULL;
}
