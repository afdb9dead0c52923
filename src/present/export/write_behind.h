/* Writes full buffers on a thread of its own, since the system takes about as long to store bytes
   as an export takes to make them. */
#pragma once

#include "present/export/buffer.h"

#include <stdio.h>

/* Nothing else may use the stream until this is finished. */
struct write_behind *write_behind_new(FILE *out);

/* Exchanges the buffer for an empty one. Returns the errno of an earlier write, or 0. */
int write_behind_add(struct write_behind *behind, struct buffer *buffer);

/* Waits for all writes, and frees it. Returns the errno of the first that failed, or 0. */
int write_behind_finish(struct write_behind *behind);
