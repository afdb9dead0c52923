/* Fills batches on a thread of its own, while the caller works on earlier ones. */
#pragma once

#include "read/ocaml/batch.h"

/* Adds to an empty batch, and returns whether there is more. It must not touch the trace. */
typedef bool batch_filler(void *context, struct batch *batch);

struct read_ahead;

/* Without a thread, which a short file does not repay, batches are filled on demand. */
struct read_ahead *read_ahead_new(batch_filler *fill, void *context, bool wants_thread);
void read_ahead_free(struct read_ahead *ahead);

/* The batch lasts until the next call. NULL at the end, when the context is the caller's again. */
const struct batch *read_ahead_next(struct read_ahead *ahead);
