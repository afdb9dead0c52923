#include "present/page/columns.h"

enum { NAME_HEAD = 160, NAME_TAIL = 80 };

void page_names_init(struct page_names *names) {
    *names = (struct page_names){json_object_new_array(),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

json_object *page_names_finish(struct page_names *names) {
    g_hash_table_unref(names->indices);
    return names->list;
}

static json_object *new_shortened(const char *bytes) {
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    const glong length = g_utf8_strlen(text, -1);
    if (length <= NAME_HEAD + NAME_TAIL) {
        return new_string(text);
    }
    g_autofree char *head = g_utf8_substring(text, 0, NAME_HEAD);
    g_autofree char *shortened =
        g_strconcat(head, "…", g_utf8_offset_to_pointer(text, length - NAME_TAIL), NULL);
    return new_string(shortened);
}

uint64_t page_name(struct page_names *names, const char *text) {
    void *index = NULL;
    if (!text) {
        return FIGURE_UNKNOWN;
    }
    if (!g_hash_table_lookup_extended(names->indices, text, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(names->indices));
        g_hash_table_insert(names->indices, g_strdup(text), index);
        json_object_array_add(names->list, new_shortened(text));
    }
    return GPOINTER_TO_UINT(index);
}

uint64_t page_place_name(struct page_names *names, const struct place_name *name) {
    g_autofree char *text = name ? place_name_text(name) : NULL;
    return page_name(names, text);
}

void append_figures(json_object *list, const uint64_t *figures, size_t count) {
    for (const uint64_t *figure = figures; figure < figures + count; figure++) {
        json_object_array_add(list,
                              *figure == FIGURE_UNKNOWN ? NULL : json_object_new_uint64(*figure));
    }
}

void append_real(json_object *list, double value) { json_object_array_add(list, new_real(value)); }

json_object *append_list(json_object *list) {
    json_object *inner = json_object_new_array_ext(1);
    json_object_array_add(list, inner);
    return inner;
}

json_object *put_list(json_object *object, const char *key) {
    json_object *list = json_object_new_array();
    json_object_object_add(object, key, list);
    return list;
}
