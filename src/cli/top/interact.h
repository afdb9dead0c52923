/* The view of `tickmark top`, which has the terminal to itself. */
#pragma once

#include "cli/top/screen.h"
#include "cli/top/watch.h"

/* Returns at `q`, or with an error if the file cannot be read. A signal that ends it does so once
   the terminal is restored. */
bool interact(struct screen *screen, const struct watch_request *request, GError **error);
