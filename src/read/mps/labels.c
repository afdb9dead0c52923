#include "read/mps/labels.h"

#include "base/map.h"

struct name {
    uint64_t key;
    const char *string;
};

void mps_labels_init(struct mps_labels *labels, struct mps_output *output) {
    *labels = (struct mps_labels){
        .output = output,
        .type = trace_add_type(output->trace, "label", "label", "An address is given a name"),
        .strings = g_string_chunk_new(4096),
        .by_id = map_new(),
        .by_address = map_new(),
    };
    record_type_add_field(labels->type, "address", FIELD_ADDRESS);
    record_type_add_field(labels->type, "text", FIELD_TEXT);
}

void mps_labels_clear(struct mps_labels *labels) {
    g_string_chunk_free(labels->strings);
    g_hash_table_unref(labels->by_id);
    g_hash_table_unref(labels->by_address);
}

static const char *string_at(GHashTable *map, uint64_t key) {
    const struct name *name = map_find(map, key);
    return name ? name->string : NULL;
}

void mps_labels_intern(struct mps_labels *labels, uint64_t id, struct text text) {
    struct name *name = map_get(labels->by_id, id, sizeof *name);
    name->string = g_string_chunk_insert_len(labels->strings, text.bytes, text.length);
}

void mps_labels_attach(struct mps_labels *labels, uint64_t address, uint64_t id) {
    struct name *name = map_get(labels->by_address, address, sizeof *name);
    name->string = string_at(labels->by_id, id);
    union value *values = mps_output_add(labels->output, ROLE_LABEL, labels->type, 0);
    values[0].number = address;
    values[1].text = mps_output_string(labels->output, name->string);
}

const char *mps_labels_find(const struct mps_labels *labels, uint64_t address) {
    return string_at(labels->by_address, address);
}
