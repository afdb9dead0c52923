/* An eventlog's header, which gives the size of each type of event. */
#pragma once

#include "read/ghc/eventlog/cursor.h"

/* Fills in `shapes`, by id, and leaves the cursor at the first event. */
bool ghc_header_read(struct cursor *cursor, struct shape *shapes, GError **error);
