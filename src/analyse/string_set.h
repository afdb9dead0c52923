/* The distinct ones among strings from a trace, made valid UTF-8. */
#pragma once

#include <glib.h>

GHashTable *string_set_new(void);
void string_set_add(GHashTable *set, const char *bytes, size_t length);

/* Empties the set into an array that owns the strings, sorted bytewise. */
GPtrArray *string_set_take_sorted(GHashTable *set);
