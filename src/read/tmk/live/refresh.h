/* The reader of a .tmk file that is still being written. */
#pragma once

#include "read/open.h"
#include "read/tmk/live/writer.h"

/* Takes the input over. The trace has no records until its first refresh. */
struct trace *live_open(struct input *input, const struct writer *writer,
                        const struct read_options *options);

/* As follower_refresh. Returns false if it was the last. */
bool live_refresh(struct trace *trace);

/* Whether someone has cut the file, or copied another over it. */
bool live_is_overwritten(const struct trace *trace);
