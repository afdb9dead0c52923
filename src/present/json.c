#include "present/json.h"

#include "present/digits.h"
#include "present/escape.h"

#include <math.h>

void put(json_object *object, const char *key, json_object *value) {
    bool empty =
        !value ||
        (json_object_is_type(value, json_type_array) && !json_object_array_length(value)) ||
        (json_object_is_type(value, json_type_object) && !json_object_object_length(value));
    if (empty) {
        json_object_put(value);
    } else {
        json_object_object_add(object, key, value);
    }
}

void put_figure(json_object *object, const char *key, uint64_t figure) {
    put(object, key, figure == FIGURE_UNKNOWN ? NULL : json_object_new_uint64(figure));
}

void put_unless_zero(json_object *object, const char *key, uint64_t figure) {
    put_figure(object, key, figure ? figure : FIGURE_UNKNOWN);
}

json_object *new_string(const char *bytes) {
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL;
    return text ? json_object_new_string(text) : NULL;
}

json_object *new_real(double value) {
    if (!isfinite(value)) {
        return NULL;
    }
    char digits[DIGITS_ROOM];
    *digits_write_real(digits, value) = '\0';
    return json_object_new_double_s(value, digits);
}

json_object *new_strings(const GPtrArray *strings) {
    json_object *list = json_object_new_array();
    for (uint32_t index = 0; index < strings->len; index++) {
        json_object_array_add(list, new_string(strings->pdata[index]));
    }
    return list;
}

json_object *append_object(json_object *list) {
    json_object *object = json_object_new_object();
    json_object_array_add(list, object);
    return object;
}

static json_object *new_misuses(const GArray *misuses) {
    json_object *object = json_object_new_object();
    for (guint index = 0; index < misuses->len; index++) {
        const struct misuse_count *misuse = &g_array_index(misuses, struct misuse_count, index);
        put_figure(object, misuse->name, misuse->count);
    }
    return object;
}

json_object *new_document(const struct trace *trace, uint64_t duration_ns,
                          const GPtrArray *warnings) {
    json_object *document = json_object_new_object();
    put(document, "format", new_string(trace->format));
    put(document, "program", new_string(trace->program));
    put_unless_zero(document, "pid", trace->pid);
    put_unless_zero(document, "duration_ns", duration_ns);
    put(document, "complete", json_object_new_boolean(trace->complete));
    put_figure(document, "lost_events", trace->lost_events);
    if (trace->profile.estimated) {
        put(document, "estimated", json_object_new_boolean(true));
    }
    put(document, "warnings", new_strings(warnings));
    put(document, "notes", new_strings(trace->notes));
    put(document, "misuse", new_misuses(trace->misuses));
    return document;
}

/* json-c escapes only what JSON requires, and leaves other control characters for the terminal. */
void finish_document(json_object *document, FILE *out) {
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    for (const char *line = json_object_to_json_string_ext(document, flags); *line;) {
        size_t length = strcspn(line, "\n");
        g_autofree char *escaped = g_malloc(length * ESCAPE_GROWTH + 1);
        char *end = escape_write(escaped, line, length, ESCAPE_BARE);
        *end++ = '\n';
        fwrite(escaped, 1, (size_t)(end - escaped), out);
        line += length + (line[length] == '\n');
    }
    json_object_put(document);
}
