/* Adds up one heap census at a time into a snapshot, for heap profiles and eventlogs alike. */
#pragma once

#include "model/trace.h"

enum { CENSUS_SITE_LIMIT = 1000000 };

struct census {
    struct profile *profile;
    struct record_type *type;
    GHashTable *bands; /* from a name to its site */
    GArray *row_of;    /* of uint32_t, by site: a guess at its index in `rows` */
    GArray *rows;      /* of struct site_row */
    uint64_t bytes;
};

void census_init(struct census *census, struct trace *trace);
void census_clear(struct census *census);

/* The site of the band with this name, which is added if need be. */
uint32_t census_band(struct census *census, const char *name, size_t length);

/* Starts afresh. Rows that a record refers to are left as they are. */
void census_begin(struct census *census);
void census_add(struct census *census, uint32_t site, uint64_t bytes);

/* Fills in the values of a ROLE_SNAPSHOT record, which last until the next census begins. */
void census_values(const struct census *census, union value *values);
