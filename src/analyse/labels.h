/* The labels that addresses bear at one moment of a trace. */
#pragma once

#include "model/record.h"

GHashTable *labels_new(void);

/* Takes a record of ROLE_LABEL. */
void labels_apply(GHashTable *labels, const struct record *record);

/* The label, which lasts until it is changed, or NULL. */
const struct text *labels_find(GHashTable *labels, uint64_t address);
