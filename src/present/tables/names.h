/* Gives out names that differ by more than case, as SQL and some file systems need. */
#pragma once

#include <glib.h>

GHashTable *unique_names_new(void);

/* Returns a new string: the name, with _2, _3 and so on if it is taken. */
char *unique_names_take(GHashTable *names, const char *name);

/* Returns a new string of at most 64 letters, digits and underscores. */
char *identifier_of(const char *bytes);
