#include "analyse/combine/remarks.h"

struct remark {
    char *sentence;
    struct short_list files;
};

void short_list_add(struct short_list *list, const char *name) {
    if (list->count < G_N_ELEMENTS(list->names)) {
        list->names[list->count] = name;
    }
    list->count++;
}

char *short_list_text(const struct short_list *list) {
    GString *text = g_string_new(NULL);
    const unsigned shown = MIN(list->count, (unsigned)G_N_ELEMENTS(list->names));
    for (unsigned index = 0; index < shown; index++) {
        g_string_append(text, !index ? "" : index + 1 == list->count ? " and " : ", ");
        g_string_append(text, list->names[index]);
    }
    if (shown < list->count) {
        g_string_append_printf(text, " and %u more", list->count - shown);
    }
    return g_string_free(text, FALSE);
}

static void free_remark(void *remark) {
    g_free(((struct remark *)remark)->sentence);
    g_free(remark);
}

void remarks_init(struct remarks *remarks) {
    *remarks = (struct remarks){g_ptr_array_new_with_free_func(free_remark),
                                g_hash_table_new(g_str_hash, g_str_equal)};
}

void remarks_clear(struct remarks *remarks) {
    g_hash_table_unref(remarks->by_sentence);
    g_ptr_array_unref(remarks->in_order);
}

void remarks_add_one(struct remarks *remarks, const char *sentence, const char *path) {
    struct remark *remark = g_hash_table_lookup(remarks->by_sentence, sentence);
    if (!remark) {
        remark = g_new0(struct remark, 1);
        remark->sentence = g_strdup(sentence);
        g_ptr_array_add(remarks->in_order, remark);
        g_hash_table_insert(remarks->by_sentence, remark->sentence, remark);
    }
    short_list_add(&remark->files, path);
}

void remarks_add(struct remarks *remarks, const GPtrArray *sentences, const char *path) {
    for (guint index = 0; index < sentences->len; index++) {
        remarks_add_one(remarks, sentences->pdata[index], path);
    }
}

void remarks_write(const struct remarks *remarks, unsigned file_limit, GPtrArray *sentences) {
    for (guint index = 0; index < remarks->in_order->len; index++) {
        const struct remark *remark = remarks->in_order->pdata[index];
        if (remark->files.count > file_limit) {
            continue;
        }
        g_autofree char *files = short_list_text(&remark->files);
        g_ptr_array_add(sentences, g_strconcat(files, ": ", remark->sentence, NULL));
    }
}
