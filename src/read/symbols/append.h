/* Adds its symbols to a .tmk file, so that it no longer needs the binaries. */
#pragma once

#include "read/symbols/resolve.h"

/* Leaves alone a trace whose process still runs, or that cannot be read. After an error the file
   is as it was. `cache` is from symbols_cache_new, or NULL. */
bool symbols_append(const char *path, GHashTable *cache, GError **error);
