/* The names that recur in a timeline. */
#pragma once

#include "present/export/tracks.h"

struct terms {
    struct track_writer *writer; /* is told of each new one */
    GHashTable *by_text;
};

void terms_init(struct terms *terms, struct track_writer *writer);
void terms_clear(struct terms *terms);

/* The text may be any bytes. */
const struct term *terms_find(struct terms *terms, const char *text);

/* `wanted`, or else that with _2, _3 and so on. It is added to `taken`, a set that owns it. */
const char *name_apart(GHashTable *taken, const char *wanted);
