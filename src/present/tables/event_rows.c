#include "present/tables/event_rows.h"

#include "analyse/labels.h"
#include "present/tables/names.h"

#include <inttypes.h>

/* A type that might take its name's table past this many columns starts another. */
enum { COLUMN_LIMIT = 200, TIME_COLUMN = 0, THREAD_COLUMN = 1 };

struct event_table {
    struct relation relation;
    const struct record_type *first_type;
    GArray *columns; /* of struct column */
    GHashTable *column_names;
    GHashTable *column_by_field; /* keys as in find_column */
    uint64_t count;
    bool switched_off;
};

struct field_columns {
    uint32_t value;
    uint32_t label; /* for an address */
};

struct event_form {
    struct event_table *table;
    struct field_columns fields[];
};

struct event_rows {
    struct rows *rows;
    GPtrArray *tables; /* of struct event_table */
    GPtrArray *forms;  /* by type, a struct event_form or NULL */
    GHashTable *table_by_event;
    GHashTable *table_names;
    GStringChunk *strings;
    GHashTable *labels;
    bool any_labels;
    GArray *cells; /* room for the widest row */
};

static void free_table(void *element) {
    struct event_table *table = element;
    g_array_unref(table->columns);
    g_hash_table_unref(table->column_names);
    g_hash_table_unref(table->column_by_field);
    g_free(table);
}

struct event_rows *event_rows_new(struct rows *rows) {
    struct event_rows *events = g_new(struct event_rows, 1);
    *events = (struct event_rows){
        .rows = rows,
        .tables = g_ptr_array_new_with_free_func(free_table),
        .forms = g_ptr_array_new_with_free_func(g_free),
        .table_by_event = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .table_names = unique_names_new(),
        .strings = g_string_chunk_new(1024),
        .labels = labels_new(),
        .cells = g_array_new(false, true, sizeof(struct cell)),
    };
    return events;
}

void event_rows_free(struct event_rows *events) {
    g_ptr_array_unref(events->tables);
    g_ptr_array_unref(events->forms);
    g_hash_table_unref(events->table_by_event);
    g_hash_table_unref(events->table_names);
    g_string_chunk_free(events->strings);
    g_hash_table_unref(events->labels);
    g_array_unref(events->cells);
    g_free(events);
}

static bool is_reserved_table(const char *name) {
    g_autofree char *lower = g_utf8_casefold(name, -1);
    bool reserved = g_str_has_prefix(lower, "sqlite_") || g_str_has_prefix(lower, "pragma_") ||
                    g_str_equal(lower, "sqlite"); /* which a number would make sqlite_2 */
    for (size_t index = 0; index < FIXED_TABLE_COUNT; index++) {
        reserved |= g_str_equal(lower, fixed_tables[index].name);
    }
    return reserved;
}

static bool is_reserved_column(const char *name) {
    return !g_ascii_strcasecmp(name, "time_ns") || !g_ascii_strcasecmp(name, "thread") ||
           !g_ascii_strcasecmp(name, "rowid");
}

static const char *take_name(struct event_rows *events, GHashTable *names, const char *bytes,
                             bool (*is_reserved)(const char *name), const char *prefix) {
    g_autofree char *plain = identifier_of(bytes);
    const bool needs_prefix = !*plain || g_ascii_isdigit(*plain) || is_reserved(plain);
    g_autofree char *prefixed = g_strconcat(needs_prefix ? prefix : "", plain, NULL);
    g_autofree char *unique = unique_names_take(names, prefixed);
    return g_string_chunk_insert_const(events->strings, unique);
}

static struct event_table *add_table(struct event_rows *events, const struct record_type *type) {
    static const struct column first[] = {
        [TIME_COLUMN] = {"time_ns", COLUMN_INTEGER}, [THREAD_COLUMN] = {"thread", COLUMN_INTEGER}};
    for (size_t index = 0; !events->tables->len && index < FIXED_TABLE_COUNT; index++) {
        g_free(unique_names_take(events->table_names, fixed_tables[index].name));
    }
    const char *name =
        take_name(events, events->table_names, type->name, is_reserved_table, "event_");
    struct event_table *table = g_new(struct event_table, 1);
    *table = (struct event_table){
        .relation = {.name = name,
                     .description = type->description,
                     .index = FIXED_TABLE_COUNT + events->tables->len,
                     .wanted = rows_want(events->rows, name)},
        .first_type = type,
        .columns = g_array_append_vals(g_array_new(false, false, sizeof *first), first,
                                       G_N_ELEMENTS(first)),
        .column_names = unique_names_new(),
        .column_by_field = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_ptr_array_add(events->tables, table);
    return table;
}

static struct event_table *table_for(struct event_rows *events, const struct record_type *type) {
    char *name = g_utf8_make_valid(type->name, -1);
    struct event_table *table = g_hash_table_lookup(events->table_by_event, name);
    if (!table || table->columns->len + 2 * type->field_count > COLUMN_LIMIT) {
        table = add_table(events, type);
    }
    g_hash_table_insert(events->table_by_event, name, table);
    return table;
}

static enum column_type column_type_of(enum field_type type) {
    switch (type) {
    case FIELD_REAL:
        return COLUMN_REAL;
    case FIELD_ADDRESS:
        return COLUMN_ADDRESS;
    case FIELD_TEXT:
    case FIELD_CHOICE:
        return COLUMN_TEXT;
    default:
        return COLUMN_INTEGER;
    }
}

/* Takes `key`, which is equal for fields of different types that share a column. */
static uint32_t find_column(struct event_rows *events, struct event_table *table, char *key,
                            const char *name, enum column_type type) {
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(table->column_by_field, key));
    if (!index) {
        const struct column column = {
            take_name(events, table->column_names, name, is_reserved_column, "field_"), type};
        index = g_array_append_val(table->columns, column)->len - 1;
    }
    g_hash_table_insert(table->column_by_field, key, GUINT_TO_POINTER(index));
    return index;
}

static uint32_t column_of_field(struct event_rows *events, struct event_table *table,
                                const struct record_type *type, uint32_t index) {
    const struct field *field = &type->fields[index];
    const enum column_type column_type = column_type_of(field->type);
    unsigned repeats = 0;
    for (uint32_t before = 0; before < index; before++) {
        repeats += g_str_equal(type->fields[before].name, field->name);
    }
    return find_column(events, table,
                       g_strdup_printf("%d %u %s", column_type, repeats, field->name), field->name,
                       column_type);
}

static uint32_t column_of_label(struct event_rows *events, struct event_table *table,
                                uint32_t address) {
    g_autofree char *name =
        g_strconcat(g_array_index(table->columns, struct column, address).name, "_label", NULL);
    return find_column(events, table, g_strdup_printf("label %u", address), name, COLUMN_TEXT);
}

static struct event_form *add_form(struct event_rows *events, const struct record_type *type) {
    struct event_form *form = g_malloc0(sizeof *form + type->field_count * sizeof *form->fields);
    struct event_table *table = form->table = table_for(events, type);
    for (uint32_t index = 0; index < type->field_count; index++) {
        form->fields[index].value = column_of_field(events, table, type, index);
    }
    /* After the fields, so that each of those keeps its own name. */
    for (uint32_t index = 0; index < type->field_count; index++) {
        if (type->fields[index].type == FIELD_ADDRESS) {
            form->fields[index].label = column_of_label(events, table, form->fields[index].value);
        }
    }
    if (table->relation.column_count != table->columns->len) {
        table->relation.columns = &g_array_index(table->columns, struct column, 0);
        table->relation.column_count = table->columns->len;
        g_array_set_size(events->cells, MAX(events->cells->len, table->columns->len));
        events->rows->sink->define(events->rows->sink, &table->relation);
    }
    return form;
}

/* Declared types go first, so that names do not depend on which event happens to occur first. */
static void add_declared_forms(struct event_rows *events) {
    const GPtrArray *types = events->rows->trace->types;
    for (guint index = events->forms->len; index < types->len; index++) {
        const struct record_type *type = types->pdata[index];
        g_ptr_array_add(events->forms, type->is_event ? add_form(events, type) : NULL);
    }
}

static inline const struct event_form *form_of(struct event_rows *events,
                                               const struct record_type *type) {
    if (G_UNLIKELY(type->index >= events->forms->len)) {
        add_declared_forms(events);
    }
    if (G_UNLIKELY(!events->forms->pdata[type->index])) {
        events->forms->pdata[type->index] = add_form(events, type);
    }
    return events->forms->pdata[type->index];
}

static inline struct cell cell_of_field(struct rows *rows, const struct field *field,
                                        union value value) {
    if (field->type == FIELD_TEXT) {
        return rows_text(rows, value.text);
    }
    if (field->type != FIELD_CHOICE) {
        return cell_number(field->type, value);
    }
    return value.number < field->choices->len
               ? rows_string(rows, field->choices->pdata[value.number])
               : rows_keep(rows, g_strdup_printf("%" PRIu64, value.number));
}

void event_rows_add(struct event_rows *events, const struct record *record) {
    if (record->role == ROLE_LABEL) {
        labels_apply(events->labels, record);
        events->any_labels = g_hash_table_size(events->labels) > 0;
        return;
    }
    const struct record_type *type = record->type;
    const struct event_form *form = form_of(events, type);
    const struct relation *relation = &form->table->relation;
    form->table->count++;
    if (!relation->wanted) {
        return;
    }
    struct rows *rows = events->rows;
    struct cell *cells = &g_array_index(events->cells, struct cell, 0);
    memset(cells, 0, relation->column_count * sizeof *cells);
    cells[TIME_COLUMN] = cell_unsigned(record->time_ns);
    cells[THREAD_COLUMN] = rows_thread(rows, record->thread);
    for (uint32_t index = 0; index < type->field_count; index++) {
        const struct field_columns columns = form->fields[index];
        const union value value = record->values[index];
        cells[columns.value] = cell_of_field(rows, &type->fields[index], value);
        if (events->any_labels && columns.label) {
            cells[columns.label] = rows_text(rows, labels_find(events->labels, value.number));
        }
    }
    rows_add(rows, relation, cells, relation->column_count);
}

static void add_type(struct rows *rows, const struct record_type *type, const char *table,
                     struct cell count) {
    ADD_ROW(rows, TABLE_EVENT_TYPES, rows_string(rows, type->name), cell_string(table),
            rows_string(rows, type->kind), count,
            rows_string(rows, *type->description ? type->description : NULL));
}

void event_rows_finish(struct event_rows *events) {
    struct rows *rows = events->rows;
    add_declared_forms(events);
    for (guint index = 0; index < rows->trace->types->len; index++) {
        const struct record_type *type = rows->trace->types->pdata[index];
        const struct event_form *form = events->forms->pdata[index];
        g_autofree char *name = g_utf8_make_valid(type->name, -1);
        if (form) {
            form->table->switched_off |= type->switched_off;
        } else if (type->event_count && !g_hash_table_contains(events->table_by_event, name)) {
            /* It was only counted, so an empty table would mislead. */
            add_type(rows, type, NULL, cell_unsigned(type->event_count));
        }
    }
    for (guint index = 0; index < events->tables->len; index++) {
        const struct event_table *table = events->tables->pdata[index];
        add_type(rows, table->first_type, table->relation.name,
                 cell_if(table->count || !table->switched_off, table->count));
    }
}
