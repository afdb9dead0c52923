/* Errors are GErrors whose message is one line for the user. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error`, and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
