#include "analyse/filter.h"

#include "analyse/labels.h"

#include <inttypes.h>

void filter_init(struct filter *filter) {
    *filter = (struct filter){
        .kinds = g_ptr_array_new_with_free_func(g_free),
        .names = g_ptr_array_new_with_free_func(g_free),
        .threads = g_ptr_array_new_with_free_func(g_free),
        .labels = g_ptr_array_new_with_free_func(g_free),
        .addresses = g_array_new(false, false, sizeof(uint64_t)),
        .to_ns = UINT64_MAX,
    };
}

void filter_clear(struct filter *filter) {
    g_ptr_array_unref(filter->kinds);
    g_ptr_array_unref(filter->names);
    g_ptr_array_unref(filter->threads);
    g_ptr_array_unref(filter->labels);
    g_array_unref(filter->addresses);
}

static bool holds(GPtrArray *strings, const char *string) {
    return string && g_ptr_array_find_with_equal_func(strings, string, g_str_equal, NULL);
}

bool filter_passes_type(const struct filter *filter, const struct record_type *type) {
    return (!filter->kinds->len || holds(filter->kinds, type->kind)) &&
           (!filter->names->len || holds(filter->names, type->name));
}

bool filter_passes_thread(const struct filter *filter, uint64_t id, const char *name) {
    g_autofree char *number = g_strdup_printf("%" PRIu64, id);
    return !filter->threads->len || holds(filter->threads, number) || holds(filter->threads, name);
}

static bool wants_address(const struct filter *filter, uint64_t address, GHashTable *labels) {
    for (uint32_t index = 0; index < filter->addresses->len; index++) {
        if (g_array_index(filter->addresses, uint64_t, index) == address) {
            return true;
        }
    }
    const struct text *label = filter->labels->len ? labels_find(labels, address) : NULL;
    for (uint32_t index = 0; label && index < filter->labels->len; index++) {
        const char *wanted = filter->labels->pdata[index];
        if (strlen(wanted) == label->length && memcmp(wanted, label->bytes, label->length) == 0) {
            return true;
        }
    }
    return false;
}

bool filter_finds_address(const struct filter *filter, const struct record *record,
                          GHashTable *labels) {
    for (uint32_t index = 0; index < record->type->field_count; index++) {
        if (record->type->fields[index].type == FIELD_ADDRESS &&
            wants_address(filter, record->values[index].number, labels)) {
            return true;
        }
    }
    return false;
}
