/* Makes any bytes safe for a terminal and for JSON. Bytes that are not UTF-8 become U+FFFD, and
   control and invisible characters take JSON's escapes. */
#pragma once

#include <glib.h>

enum { ESCAPE_GROWTH = 6 }; /* the most bytes that one can become */

enum escape_context {
    ESCAPE_BARE,
    ESCAPE_QUOTED, /* between double quotes, so those and backslashes are escaped as well */
};

/* Returns the end of what it wrote. */
char *escape_write(char *out, const char *bytes, size_t length, enum escape_context context);

/* Returns a new string. */
char *escape_string(const char *string, enum escape_context context);
