#include "present/tables/schema_text.h"

#include "present/layout.h"

#include <sqlite3.h>

/* As a query can write it. */
static void append_name(GString *text, const char *name) {
    const char *quote = sqlite3_keyword_check(name, (int)strlen(name)) ? "\"" : "";
    g_string_append_printf(text, "%s%s%s", quote, name, quote);
}

static void define(struct table_sink *sink, const struct relation *relation) {
    GPtrArray *entries = ((struct schema_text *)sink)->entries;
    GString *title = g_string_new(NULL);
    append_name(title, relation->name);
    g_string_append_printf(title, "%s%s", *relation->description ? ": " : "",
                           relation->description);
    GString *columns = g_string_new(NULL);
    for (uint32_t index = 0; index < relation->column_count; index++) {
        append_name(g_string_append(columns, index ? ", " : ""), relation->columns[index].name);
    }
    g_ptr_array_set_size(entries, (int)MAX(entries->len, 2 * relation->index + 2));
    void **entry = &entries->pdata[2 * relation->index];
    g_free(entry[0]);
    g_free(entry[1]);
    entry[0] = g_string_free(title, false);
    entry[1] = g_string_free(columns, false);
}

void schema_text_init(struct schema_text *schema) {
    *schema = (struct schema_text){{.define = define}, g_ptr_array_new_with_free_func(g_free)};
}

void schema_text_print(const struct schema_text *schema, FILE *out) {
    enum { COLUMNS_INDENT = 4 };
    for (guint index = 0; index < schema->entries->len; index++) {
        const int indent = index % 2 ? COLUMNS_INDENT : 0;
        layout_paragraph(out, indent, indent, "%s", (const char *)schema->entries->pdata[index]);
    }
}

void schema_text_clear(struct schema_text *schema) { g_ptr_array_unref(schema->entries); }
