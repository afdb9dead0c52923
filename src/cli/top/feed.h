/* Watches on a thread of its own, so that keys, signals and the program's output never wait for a
   long read. The thread lasts as long as the process. */
#pragma once

#include "cli/top/watch.h"

/* The request's strings must last as well. */
struct feed *feed_start(const struct watch_request *request);

/* Replaces `*panel` if there is a newer one, and says whether it did. If the file cannot be read,
   sets `error`, and there are no more. */
bool feed_take(struct feed *feed, struct panel **panel, GError **error);
