/* Reads the limits that users type, such as 5ms, 200MiB and 10%. */
#pragma once

#include "analyse/compare/budgets.h"

/* Reads a number of hundredths, which needs its % unless it is 0. */
bool amounts_percent(const char *option, const char *text, long double *percent, GError **error);

/* Reads a limit on a figure of this unit. After a + it is relative to a baseline. */
bool amounts_limit(const char *option, const char *text, enum unit unit, struct limit *limit,
                   GError **error);

/* The value of the option that was just read, as a new string. If the shell split "5 ms" in two,
   this takes the second argument as well. */
char *amounts_take_value(char *const *arguments);
