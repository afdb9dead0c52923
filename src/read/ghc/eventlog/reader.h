/* Reads GHC's eventlogs. */
#pragma once

#include "read/input.h"
#include "read/open.h"

bool ghc_eventlog_recognises(const void *head, size_t size);

/* Takes the input over if it succeeds. */
struct trace *ghc_eventlog_open(struct input *input, const struct read_options *options,
                                GError **error);
