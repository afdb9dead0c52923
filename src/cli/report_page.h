/* tickmark report --html */
#pragma once

#include "read/open.h"

/* Writes the page of one or more traces to `output`, which may be "-". Returns false, with a
   one-line error, if a trace cannot be read or the page not written. */
bool report_page(char *const *paths, size_t count, struct read_options options, const char *output,
                 GError **error);
