/* The tables of gauges and counters. */
#pragma once

#include "analyse/summary.h"
#include "present/tables/rows.h"

struct counter_rows *counter_rows_new(struct rows *rows);
void counter_rows_free(struct counter_rows *counters);

/* Takes the records of ROLE_GAUGE and ROLE_COUNTER. */
void counter_rows_add(struct counter_rows *counters, const struct record *record);
void counter_rows_finish(struct counter_rows *counters, const struct summary *summary);
