/* Reads a trace into tables, for `sql` and for the exports of tables. */
#pragma once

#include "present/tables/tables.h"
#include "read/open.h"

/* Prints the trace's warnings and notes on standard error. Returns false, with a one-line error, if
   the file cannot be read or the sink fails. */
bool load_tables(struct tables *tables, struct table_sink *sink, const char *path,
                 struct read_options options, GError **error);

/* Returns false, and gives a copy of its error, if the sink has failed. */
bool sink_is_sound(const struct table_sink *sink, GError **error);
