/* An event has the fields that fit in its payload, so there is a type for each number of them. */
#include "read/ghc/eventlog/types.h"

#include <inttypes.h>

static void add_field(struct record_type *type, const struct event_field *field) {
    record_type_add_field(type, field->name, field->type);
    g_auto(GStrv) choices = g_strsplit(field->choices ? field->choices : "", ",", 0);
    for (char **choice = choices; *choice; choice++) {
        g_ptr_array_add(type->fields[type->field_count - 1].choices, g_strdup(*choice));
    }
}

static struct record_type *type_of(struct eventlog *log, uint16_t id, uint32_t field_count) {
    void *key = GUINT_TO_POINTER(field_count << 16 | id);
    struct record_type *type = g_hash_table_lookup(log->types, key);
    if (type) {
        return type;
    }
    const struct event_layout *layout = event_layout_of(id, log->shapes[id].size);
    g_autofree char *unknown = g_strdup_printf("UNKNOWN_%u", id);
    type = trace_add_type(log->trace, layout ? layout->name : unknown,
                          layout ? layout->kind : "unknown", "");
    for (uint32_t index = 0; layout && index < field_count; index++) {
        add_field(type, &layout->fields[index]);
    }
    g_hash_table_insert(log->types, key, type);
    return type;
}

void ghc_types_count(struct eventlog *log) {
    uint64_t unknown = 0;
    for (uint32_t index = 0; index < END_OF_DATA; index++) {
        const uint16_t id = (uint16_t)index;
        if (log->counts[id]) {
            type_of(log, id, 0)->event_count = log->counts[id];
            unknown += event_layout_of(id, 0) ? 0 : log->counts[id];
        }
    }
    if (unknown) {
        trace_warn_about(log->trace, SCOPE_NONE,
                         "Events of unknown types, which are only counted: %" PRIu64 ".", unknown);
    }
}

static const struct text *decode_list(struct batch *batch, struct payload *payload, bool stack) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint64_t left = stack ? payload_number(payload, 1) : UINT64_MAX; left && payload->left;
         left--) {
        g_string_append(list, list->len ? " " : "");
        if (stack) {
            g_string_append_printf(list, "%" PRIu64, payload_number(payload, 4));
        } else {
            const struct text word = payload_string(payload);
            g_string_append_len(list, word.bytes, word.length);
        }
    }
    return batch_copy(batch, (struct text){list->str, (uint32_t)list->len, false});
}

static union value decode(struct batch *batch, struct payload *payload, uint8_t encoding) {
    if (encoding < ENCODED_STRING) {
        return (union value){.number = payload_number(payload, encoding)};
    }
    if (encoding == ENCODED_STRINGS || encoding == ENCODED_STACK) {
        return (union value){.text = decode_list(batch, payload, encoding == ENCODED_STACK)};
    }
    const struct text text =
        encoding == ENCODED_TEXT ? payload_rest(payload) : payload_string(payload);
    return (union value){.text = payload->ran_out ? NULL : batch_copy(batch, text)};
}

void ghc_types_add_event(struct eventlog *log, struct batch *batch, const struct event *event,
                         uint32_t thread) {
    const struct event_layout *layout = event_layout_of(event->id, log->shapes[event->id].size);
    struct payload payload = event->payload;
    union value values[EVENT_FIELD_LIMIT];
    uint32_t count = 0;
    for (; layout && count < EVENT_FIELD_LIMIT && layout->fields[count].name; count++) {
        values[count] = decode(batch, &payload, layout->fields[count].encoding);
        if (payload.ran_out) {
            break;
        }
    }
    memcpy(batch_add(batch, type_of(log, event->id, count), ROLE_EVENT, thread), values,
           count * sizeof *values);
}
