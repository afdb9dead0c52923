/* Prints the result of a query, in bounded memory. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>

enum result_style {
    RESULT_TEXT,
    RESULT_JSON,
    RESULT_CSV,
    RESULT_CSV_ESCAPED, /* for a terminal */
};

/* Runs the statement. Returns false if that fails. Stops early if a write does. */
bool result_print(sqlite3_stmt *statement, enum result_style style, FILE *out);
