/* Memory from the system, since malloc may be what is being profiled. These keep errno. */
#pragma once

#include <stddef.h>

/* Zeroed, or NULL. */
void *pages_take(size_t bytes);
/* The same content in a larger place, or NULL, which leaves `old` as it was. `old` may be NULL. */
void *pages_grow(void *old, size_t old_bytes, size_t bytes);
void pages_release(void *pages, size_t bytes);
