#include "analyse/labels.h"

struct label {
    uint64_t address; /* first, so that a label is its own key */
    struct text text;
    char bytes[];
};

static unsigned hash_address(const void *key) {
    return (unsigned)((*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

GHashTable *labels_new(void) {
    return g_hash_table_new_full(hash_address, g_int64_equal, g_free, NULL);
}

void labels_apply(GHashTable *labels, const struct record *record) {
    uint64_t address = record->values[0].number;
    const struct text *text = record->values[1].text;
    if (!text->bytes) {
        g_hash_table_remove(labels, &address);
        return;
    }
    struct label *label = g_malloc(sizeof *label + text->length);
    label->address = address;
    label->text = *text;
    label->text.bytes = memcpy(label->bytes, text->bytes, text->length);
    g_hash_table_add(labels, label);
}

const struct text *labels_find(GHashTable *labels, uint64_t address) {
    const struct label *label = g_hash_table_lookup(labels, &address);
    return label ? &label->text : NULL;
}
