#include "model/schema.h"

void record_type_add_field(struct record_type *type, const char *name, enum field_type field_type) {
    type->fields = g_renew(struct field, type->fields, type->field_count + 1);
    type->fields[type->field_count++] = (struct field){
        .name = g_strdup(name),
        .type = field_type,
        .choices = field_type == FIELD_CHOICE ? g_ptr_array_new_with_free_func(g_free) : NULL,
    };
}

void record_type_free(struct record_type *type) {
    for (uint32_t index = 0; index < type->field_count; index++) {
        g_free(type->fields[index].name);
        if (type->fields[index].choices) {
            g_ptr_array_unref(type->fields[index].choices);
        }
    }
    g_free(type->fields);
    g_free(type->name);
    g_free(type->kind);
    g_free(type->description);
    g_free(type->group);
    g_free(type);
}
