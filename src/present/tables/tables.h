/* Turns a trace into the rows of tables as it streams past, whatever sink stores them. */
#pragma once

#include "analyse/summary.h"
#include "present/tables/relation.h"

/* Defines the fixed tables at once. `wanted` is a set of the names, in lower case, of the tables
   that need rows, or NULL for all. It must outlive the result. */
struct tables *tables_new(struct table_sink *sink, GHashTable *wanted);
void tables_free(struct tables *tables);

/* Whether a wanted fixed table needs the records of events. */
bool tables_need_events(const struct tables *tables);

/* Whether a wanted table would show the names of native code. */
bool tables_need_symbols(const struct tables *tables);

void tables_start(struct tables *tables, const struct trace *trace);
void tables_add(struct tables *tables, const struct record *batch, size_t count);

/* Takes the finished summary of the same records. Returns a new array of the sentences that say
   why the tables may be wrong or partial. */
GPtrArray *tables_finish(struct tables *tables, const struct summary *summary);
