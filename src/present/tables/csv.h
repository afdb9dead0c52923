/* Rows as comma-separated values. No text can be taken for a formula by a spreadsheet. */
#pragma once

#include "present/tables/relation.h"

void csv_append_row(GString *out, const struct cell *cells, uint32_t count);

/* Writes a cell that holds a number or an address, in up to DIGITS_ROOM + 2 bytes. Returns the end.
 */
char *cell_write_number(char *out, const struct cell *cell);
