#include "analyse/labels.h"

#include "base/map.h"

struct label {
    uint64_t address; /* first, so that a label is its own key */
    struct text text;
    char bytes[];
};

GHashTable *labels_new(void) { return map_new(); }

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
    const struct label *label = map_find(labels, address);
    return label ? &label->text : NULL;
}
