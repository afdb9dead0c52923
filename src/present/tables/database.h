/* Stores tables in a new SQLite database. */
#pragma once

#include "present/tables/relation.h"

#include <sqlite3.h>

/* SQLite takes time in proportion to the square of the number of tables. */
enum { DATABASE_TABLE_LIMIT = 5000 };

/* A column's declared type, which tells a query's result how to show it. */
#define ADDRESS_TYPE "INTEGER ADDRESS"

/* SQLite's integers end at 2^63 - 1, and it would round greater digits that came as text. So those
   numbers are blobs of this many digits: exact, in order, and reals in arithmetic. */
enum { LARGE_NUMBER_DIGITS = 20 };

struct database {
    struct table_sink sink; /* first */
    sqlite3 *handle;
    bool defines_unwanted; /* creates the tables that get no rows too */

    char *shown_name;
    GArray *stores; /* by table */
    uint32_t table_count;
    uint32_t batch_count;
};

/* `path` is an empty file, or NULL for a temporary one. Errors call it `shown_name`. It has no
   journal, so it is worthless unless it is finished. A failure sets the sink's error. */
void database_open(struct database *database, const char *path, const char *shown_name);
void database_finish(struct database *database);
void database_close(struct database *database);
