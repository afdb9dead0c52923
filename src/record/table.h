/* A table that only grows. Adding needs the lock; finding and listing need none. */
#pragma once

#include "format/declaration.h"

/* The first member of what a table holds. */
struct entry {
    struct entry *children[4];
    struct entry *older;
    struct slice key;
};

struct table {
    struct entry *root;
    struct entry *newest;
};

void *tmk_table_find(const struct table *table, struct slice key);

/* Makes `bytes` of zeros that start with an entry for a copy of `key`, or returns NULL. */
void *tmk_table_prepare(size_t bytes, struct slice key);
/* Once the entry is filled in. Its key must be new. */
void tmk_table_add(struct table *table, struct entry *entry);
