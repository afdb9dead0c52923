/* What the JSON outputs share. A figure that the trace cannot give has no key. */
#pragma once

#include "model/trace.h"

#include <json.h>
#include <stdio.h>

/* Leaves out a null value and an empty container. */
void put(json_object *object, const char *key, json_object *value);
void put_figure(json_object *object, const char *key, uint64_t figure);
void put_unless_zero(json_object *object, const char *key, uint64_t figure);

/* These give NULL for a null string, and for a number that is not finite. */
json_object *new_string(const char *bytes);
json_object *new_real(double value);

json_object *new_strings(const GPtrArray *strings);
json_object *append_object(json_object *list);

/* An object with the keys that say what was recorded, and how far to trust it. */
json_object *new_document(const struct trace *trace, uint64_t duration_ns,
                          const GPtrArray *warnings);

/* Prints it, and frees it. */
void finish_document(json_object *document, FILE *out);
