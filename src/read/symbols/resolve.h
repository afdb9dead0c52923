/* Looks up native places in this machine's files. */
#pragma once

#include "model/trace.h"

/* Keeps modules open from one trace to the next. Free it with g_hash_table_unref. */
GHashTable *symbols_cache_new(void);

/* Gives frames to each native place that has none. Those of a module that is gone or has changed
   stay without, and the trace gets a warning, so call it after the last batch. `cache` may be
   NULL. */
void symbols_resolve(struct trace *trace, GHashTable *cache);
