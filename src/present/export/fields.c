#include "present/export/fields.h"

#include "analyse/labels.h"
#include "analyse/string_set.h"

static const struct term *new_key(struct terms *terms, GHashTable *taken, const char *name,
                                  const char *suffix) {
    g_autofree char *valid = g_utf8_make_valid(*name ? name : "field", -1);
    g_autofree char *wanted = g_strconcat(valid, suffix, NULL);
    return terms_find(terms, name_apart(taken, wanted));
}

struct field_keys *field_keys_new(struct terms *terms, const struct record_type *type) {
    static const enum form forms[FIELD_ROWS + 1] = {[FIELD_SIGNED] = FORM_SIGNED,
                                                    [FIELD_REAL] = FORM_REAL,
                                                    [FIELD_BOOLEAN] = FORM_BOOLEAN,
                                                    [FIELD_ADDRESS] = FORM_ADDRESS};
    struct field_keys *keys = g_new0(struct field_keys, type->field_count);
    g_autoptr(GHashTable) taken = string_set_new();
    for (uint32_t index = 0; index < type->field_count; index++) {
        const struct field *field = &type->fields[index];
        keys[index].value = new_key(terms, taken, field->name, "");
        keys[index].form = forms[field->type];
        keys[index].always_number =
            field->type != FIELD_TEXT && field->type != FIELD_CHOICE && field->type != FIELD_ROWS;
    }
    for (uint32_t index = 0; index < type->field_count; index++) {
        if (type->fields[index].type == FIELD_ADDRESS) {
            keys[index].label = new_key(terms, taken, keys[index].value->text, "_label");
        }
    }
    return keys;
}

void fields_init(struct fields *fields) {
    *fields = (struct fields){
        .labels = labels_new(),
        .arguments = g_array_new(false, false, sizeof(struct argument)),
        .repaired = g_ptr_array_new_with_free_func(g_free),
    };
}

void fields_clear(struct fields *fields) {
    g_hash_table_unref(fields->labels);
    g_array_unref(fields->arguments);
    g_ptr_array_unref(fields->repaired);
}

void fields_follow_label(struct fields *fields, const struct record *record) {
    labels_apply(fields->labels, record);
    fields->any_labels = g_hash_table_size(fields->labels) > 0;
}

/* Returns the place for the next argument. */
static struct argument *add_text(struct fields *fields, struct instant *instant,
                                 struct argument *argument, const struct term *key,
                                 const struct text *text) {
    if (!text || !text->bytes) {
        return argument;
    }
    *argument = (struct argument){key, FORM_TEXT, text->length, .text = text->bytes};
    if (text->cut || !g_utf8_validate_len(text->bytes, text->length, NULL)) {
        g_autofree char *valid = g_utf8_make_valid(text->bytes, text->length);
        char *shown = g_strconcat(valid, text->cut ? "…" : "", NULL);
        g_ptr_array_add(fields->repaired, shown);
        argument->text = shown;
        argument->length = (uint32_t)strlen(shown);
    }
    instant->text_length += argument->length;
    return argument + 1;
}

__attribute__((noinline)) static struct argument *
add_field(struct fields *fields, struct instant *instant, struct argument *next,
          const struct record *record, uint32_t index, const struct field_keys *keys) {
    const bool may_lack_figures = record->role == ROLE_COLLECTION || record->role == ROLE_SNAPSHOT;
    const struct field *field = &record->type->fields[index];
    const union value value = record->values[index];
    if (field->type == FIELD_TEXT) {
        return add_text(fields, instant, next, keys->value, value.text);
    }
    if (field->type == FIELD_CHOICE && value.number < field->choices->len) {
        const char *word = field->choices->pdata[value.number];
        return add_text(fields, instant, next, keys->value,
                        &(struct text){word, (uint32_t)strlen(word), false});
    }
    if (field->type == FIELD_ROWS || (may_lack_figures && value.number == FIGURE_UNKNOWN)) {
        return next;
    }
    *next++ = (struct argument){keys->value, keys->form, .number = value.number};
    return keys->label && fields->any_labels && record->role != ROLE_LABEL
               ? add_text(fields, instant, next, keys->label,
                          labels_find(fields->labels, value.number))
               : next;
}

void fields_convert(struct fields *fields, const struct record *record,
                    const struct field_keys *keys, struct instant *instant) {
    const uint32_t count = record->type->field_count;
    if (G_UNLIKELY(fields->arguments->len <= 2 * count)) {
        g_array_set_size(fields->arguments, 2 * count + 1);
    }
    if (G_UNLIKELY(fields->repaired->len)) {
        g_ptr_array_set_size(fields->repaired, 0);
    }
    const bool plain = record->role == ROLE_EVENT && !fields->any_labels;
    const union value *values = record->values;
    struct argument *first = &g_array_index(fields->arguments, struct argument, 0);
    struct argument *next = first;
    for (uint32_t index = 0; index < count; index++, keys++) {
        if (plain && keys->always_number) {
            *next++ = (struct argument){keys->value, keys->form, .number = values[index].number};
        } else {
            next = add_field(fields, instant, next, record, index, keys);
        }
    }
    instant->arguments = first;
    instant->argument_count = (uint32_t)(next - first);
}
