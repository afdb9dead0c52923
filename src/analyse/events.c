#include "analyse/events.h"

#include "analyse/string_set.h"

void events_init(struct events *events) {
    *events = (struct events){0};
    name_table_init(&events->by_name, sizeof(struct event_row));
}

void events_clear(struct events *events) {
    name_table_clear(&events->by_name);
    if (events->kinds_off) {
        g_ptr_array_unref(events->kinds_off);
    }
}

static int compare_rows(const void *left_pointer, const void *right_pointer) {
    const struct event_row *left = *(void *const *)left_pointer;
    const struct event_row *right = *(void *const *)right_pointer;
    return compare_largest_first(left->count, right->count, left->name, right->name);
}

void events_finish(struct events *events, const struct trace *trace) {
    g_autoptr(GHashTable) kinds_off = string_set_new();
    for (uint32_t index = 0; index < trace->types->len; index++) {
        const struct record_type *type = trace->types->pdata[index];
        if (type->event_count) {
            struct event_row *row = name_table_row(&events->by_name, type);
            row->count += type->event_count;
            events->count += type->event_count;
        }
        if (type->switched_off) {
            string_set_add(kinds_off, type->kind, strlen(type->kind));
        }
    }
    name_table_sort(&events->by_name, compare_rows);
    events->kinds_off = string_set_take_sorted(kinds_off);
}
