/* Gets an adapter into a program. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Adds the named adapter to `environment`, unless it would harm `program`. Returns false, with the
   reason, if the adapter will not reach the program; its children may still get it. */
bool preload_adapter(char ***environment, const char *adapter, const char *program, GError **error);
