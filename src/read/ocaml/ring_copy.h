/* Keeps all that passes through the rings of a running program. The result is a file of the same
   format, whose rings are so large that they never wrapped. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct ring_copy;

/* NULL until the runtime has finished making the file. Records wait in nameless files in `folder`.
 */
struct ring_copy *ring_copy_open(const char *path, const char *folder);
void ring_copy_free(struct ring_copy *copy);

/* Takes what is new. Returns false if there was nothing. */
bool ring_copy_poll(struct ring_copy *copy);

/* Whether the runtime has said that it is exiting. A few records may follow. */
bool ring_copy_has_stopped(const struct ring_copy *copy);

bool ring_copy_save(struct ring_copy *copy, const char *path, GError **error);
