/* Interned strings, and the addresses that bear them. */
#pragma once

#include "read/mps/output.h"

struct mps_labels {
    struct mps_output *output;
    struct record_type *type;
    GStringChunk *strings;
    GHashTable *by_id;
    GHashTable *by_address;
};

void mps_labels_init(struct mps_labels *labels, struct mps_output *output);
void mps_labels_clear(struct mps_labels *labels);
void mps_labels_intern(struct mps_labels *labels, uint64_t id, struct text text);
void mps_labels_attach(struct mps_labels *labels, uint64_t address, uint64_t id);

/* NULL if the address has none. A label lasts as long as `labels`. */
const char *mps_labels_find(const struct mps_labels *labels, uint64_t address);
