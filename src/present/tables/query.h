/* A user's query: which tables it needs, and whether it may run. */
#pragma once

#include "present/tables/database.h"

/* A new set of its words in lower case. The name of any table that it reads is one of them. */
GHashTable *query_words(const char *query);

/* Whether it may ask which tables and columns there are. */
bool query_reads_schema(GHashTable *words);

/* Returns NULL, with a one-line error, unless the query is one sound statement that only reads. */
sqlite3_stmt *query_prepare(sqlite3 *handle, const char *query, bool *lacks_table, GError **error);
