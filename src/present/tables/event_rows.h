/* A table for each name of event. Types that share a name share its table, which has the columns
   of them all. */
#pragma once

#include "present/tables/rows.h"

struct event_rows *event_rows_new(struct rows *rows);
void event_rows_free(struct event_rows *events);

/* Takes the records of ROLE_EVENT and ROLE_LABEL. */
void event_rows_add(struct event_rows *events, const struct record *record);

/* Defines the tables of events that never occurred, and fills `event_types`. */
void event_rows_finish(struct event_rows *events);
