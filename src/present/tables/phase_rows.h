/* The tables `phases` and `pauses`, which hold the spans that a report counts. */
#pragma once

#include "present/tables/rows.h"

struct phase_rows *phase_rows_new(struct rows *rows);
void phase_rows_free(struct phase_rows *phases);
void phase_rows_add(struct phase_rows *phases, const struct record *record);
void phase_rows_finish(struct phase_rows *phases);
