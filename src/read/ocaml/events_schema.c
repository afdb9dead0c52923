#include "read/ocaml/events_schema.h"

#include "read/common_types.h"
#include "read/ocaml/events_names.h"
#include "read/ocaml/ring_cursor.h"

static const char *const kind_names[RING_TYPE_COUNT] = {
    [RING_LIFECYCLE] = "lifecycle",
    [RING_BEGIN] = "begin",
    [RING_END] = "end",
    [RING_COUNTER] = "counter",
    [RING_USER_UNIT] = "user_unit",
    [RING_USER_INT] = "user_int",
    [RING_USER_BEGIN] = "user_begin",
    [RING_USER_END] = "user_end",
    [RING_USER_CUSTOM] = "user_custom",
};

static bool is(uint64_t header, enum ring_type type, unsigned id) {
    return ring_type_of(header) == type && ring_id_of(header) == id;
}

/* Two pairs of records give the numbering away. */
static bool tells_numbering(uint64_t first, uint64_t second, bool *old_numbers) {
    if (is(first, RING_COUNTER, COUNTER_MINOR_ALLOCATED)) {
        *old_numbers = is(second, RING_END, PHASE_MINOR_OLD);
        return *old_numbers || is(second, RING_END, PHASE_MINOR);
    }
    if (is(first, RING_LIFECYCLE, LIFE_RING_STOP)) {
        *old_numbers = is(second, RING_BEGIN, PHASE_LEADER_OLD);
        return *old_numbers || is(second, RING_BEGIN, PHASE_LEADER);
    }
    return false;
}

static bool find_numbering(const struct ring_file *file, bool *old_numbers) {
    bool found = false;
    struct ring_ends ends;
    for (uint32_t ring = 0;
         !found && ring < file->layout.ring_count && ring_file_ends(file, ring, &ends); ring++) {
        struct ring_cursor cursor;
        ring_cursor_init(&cursor, file, ring, ends.tail, (size_t)4 * RING_RECORD_WORDS_LIMIT);
        uint64_t before = 0;
        for (const uint64_t *record = NULL; !found && (record = ring_cursor_next(&cursor));) {
            found = tells_numbering(before, *record, old_numbers);
            before = *record;
        }
        ring_cursor_clear(&cursor);
    }
    return found;
}

void events_schema_init(struct events_schema *schema, struct trace *trace,
                        const struct ring_file *file) {
    schema->trace = trace;
    schema->file = file;
    if (!find_numbering(file, &schema->old_numbers)) {
        schema->old_numbers = !file->layout.names_offset;
        schema->numbers_guessed = !schema->old_numbers;
    }
    for (size_t type = 0; type < RING_TYPE_COUNT; type++) {
        if (kind_names[type]) {
            schema->kinds[type] = trace_add_type(trace, kind_names[type], kind_names[type], "");
        }
    }
    schema->kinds[RING_ALLOC] = ocaml_add_allocations(trace);
}

void events_schema_finish(struct events_schema *schema) {
    for (const struct events_id *id = schema->ids; id < schema->ids + RING_NAME_COUNT; id++) {
        if (id->unit_count) {
            ocaml_add_total(schema->trace, id->user[0], id->unit_count);
        }
        if (id->custom_count) {
            ocaml_add_total(schema->trace, id->user[RING_USER_CUSTOM - RING_USER_UNIT],
                            id->custom_count);
        }
    }
    if (schema->guess_mattered) {
        trace_warn(schema->trace, "Nothing shows which OCaml wrote this. Phases are named as in "
                                  "5.3 and later, which is wrong for 5.1 and 5.2.");
    }
}

static char *name_or_number(const char *name, const char *noun, unsigned id) {
    return name ? g_strdup(name) : g_strdup_printf("%s_%u", noun, id);
}

static struct record_type *add_side_phase(struct trace *trace, const char *name, const char *kind) {
    struct record_type *type = trace_add_type(trace, name, kind, "");
    type->phase = PHASE_CONCURRENT;
    type->keeps_thread = true;
    return type;
}

const struct phase_types *events_schema_phase(struct events_schema *schema, unsigned id) {
    struct phase_types *types = &schema->ids[id].phase;
    if (!types->inner) {
        g_autofree char *name =
            name_or_number(events_phase_name(id, schema->old_numbers), "phase", id);
        schema->guess_mattered |= schema->numbers_guessed && id >= FIRST_RENUMBERED_PHASE;
        if (id == (schema->old_numbers ? PHASE_WAIT_OLD : PHASE_WAIT)) {
            types->outermost = types->inner = add_side_phase(schema->trace, name, "phase");
        } else {
            const bool gathers = id == (schema->old_numbers ? PHASE_BARRIER_OLD : PHASE_BARRIER);
            *types = phase_types_add(schema->trace, name, gathers ? PHASE_STOPPING : PHASE_PLAIN);
        }
    }
    return types;
}

const struct record_type *events_schema_counter(struct events_schema *schema, unsigned id) {
    if (!schema->ids[id].counter) {
        g_autofree char *name = name_or_number(events_counter_name(id), "counter", id);
        const bool bytes = id == COUNTER_MINOR_PROMOTED || id == COUNTER_MINOR_ALLOCATED;
        schema->ids[id].counter =
            gauge_type_add(schema->trace, name, bytes ? FIELD_BYTES : FIELD_UNSIGNED,
                           events_counter_description(id));
    }
    return schema->ids[id].counter;
}

const struct record_type *events_schema_lifecycle(struct events_schema *schema, unsigned id) {
    if (!schema->ids[id].lifecycle) {
        g_autofree char *name = name_or_number(events_lifecycle_name(id), "lifecycle", id);
        struct record_type *type = trace_add_type(schema->trace, name, "lifecycle", "");
        if (id != LIFE_RING_STOP) {
            record_type_add_field(type, "value", FIELD_SIGNED);
        }
        schema->ids[id].lifecycle = type;
    }
    return schema->ids[id].lifecycle;
}

/* Figures go by name, so the program's must not be added to the runtime's. */
static char *user_name(const struct ring_file *file, unsigned id) {
    char name[RING_NAME_SIZE + 1] = {0};
    const uint64_t names = file->layout.names_offset;
    if (names && names < file->input->size) {
        input_read(file->input, names + (uint64_t)id * RING_NAME_SIZE, name, RING_NAME_SIZE);
    }
    return events_name_is_taken(name) ? g_strconcat("user.", name, NULL)
                                      : name_or_number(*name ? name : NULL, "user", id);
}

static struct record_type *add_user_type(struct trace *trace, enum ring_type kind,
                                         const char *name) {
    if (kind == RING_USER_BEGIN) {
        return add_side_phase(trace, name, "user");
    }
    struct record_type *type = trace_add_type(trace, name, "user", "");
    if (kind == RING_USER_INT) {
        record_type_add_field(type, "value", FIELD_SIGNED);
    } else if (kind == RING_USER_CUSTOM) {
        record_type_add_field(type, "data", FIELD_TEXT);
    }
    return type;
}

const struct record_type *events_schema_user(struct events_schema *schema, enum ring_type type,
                                             unsigned id) {
    type = type == RING_USER_END ? RING_USER_BEGIN : type;
    const struct record_type **known = &schema->ids[id].user[type - RING_USER_UNIT];
    if (!*known) {
        g_autofree char *name = user_name(schema->file, id);
        *known = add_user_type(schema->trace, type, name);
    }
    return *known;
}
