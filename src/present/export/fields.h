/* Turns the fields of a record into the arguments of an instant. */
#pragma once

#include "present/export/terms.h"

struct field_keys {
    const struct term *value;
    const struct term *label; /* of an address */
    enum form form;           /* of a number */
    bool always_number;
};

/* Returns a new array, with an element for each field. */
struct field_keys *field_keys_new(struct terms *terms, const struct record_type *type);

struct fields {
    GHashTable *labels;
    bool any_labels;
    GArray *arguments;   /* room for those of the latest instant */
    GPtrArray *repaired; /* its texts that could not be shown as they were */
};

void fields_init(struct fields *fields);
void fields_clear(struct fields *fields);

/* Takes a record of ROLE_LABEL. */
void fields_follow_label(struct fields *fields, const struct record *record);

/* Sets the instant's arguments, which last until the next call. A null text and an unknown figure
   are left out, and an address that has a label is followed by it. */
void fields_convert(struct fields *fields, const struct record *record,
                    const struct field_keys *keys, struct instant *instant);
